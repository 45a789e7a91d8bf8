/* What is done with the descriptors in an image or sampler variable. */
#pragma once

#include "ir/ir.h"

typedef struct {
    bool compares; /* It is sampled or gathered with a depth reference. */
    bool samples;  /* The same without one. */
    bool reads;    /* By any means but a comparison. */
    bool writes;
    ir_inst_vec uses; /* The image instructions, queries too, and texel pointers. */
} image_uses;

/* Follows loads, copies and sampled images, also into the functions that they are passed to. */
image_uses image_uses_of(const ir_module *m, arena *a, ir_id variable);
