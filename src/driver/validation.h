/* Validates modules for the job's target. */
#pragma once

#include "driver/job.h"

validator_fault validate_for_target(job *j, const validator_settings *settings, word_span module,
                                    bool with_names);
/* A profile takes any version of SPIR-V, so its input is held to the first Vulkan that has that version. */
validator_fault validate_input(job *j, const validator_settings *settings);
bool is_valid_for_target(job *j, word_span module);

/* The validator's sentence on one line, without the instruction that it appends. */
char *fault_sentence(job *j, validator_fault fault);
/* Records why `module` is invalid as the job's error. `m` holds the same module, to name the instruction. */
void report_invalid(job *j, ir_module *m, word_span module);
