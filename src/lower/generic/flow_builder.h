/* What the files that turn a function into a class_flow share. */
#pragma once

#include "lower/generic/memory.h"

typedef struct {
    generic_state *g;
    ir_module *m;
    class_flow *flow;
    arena arena;
    memory_graph memory;
    map nodes;  /* From a pointer to the node that it addresses, and from an aggregate to its own. */
    map values; /* From an id to its index + 1 in the flow's. */
    map slots;  /* From a cell that stands for memory to its node. */
    uint32_t result_node;
    ir_inst *inst;
} flow_builder;

/* ---- flow_cells.c */

/* The pointer lasts until a value is next added. */
flow_value *builder_value(flow_builder *f, ir_id id);
bool builder_is_generic(const flow_builder *f, ir_id id);
uint32_t builder_cell(flow_builder *f, ir_id pointer);
/* A cell for the pointer that is kept at the node. */
uint32_t builder_slot(flow_builder *f, uint32_t node);
/* 0 for a value with no pointer in it. */
uint32_t builder_node(flow_builder *f, ir_id id);
void builder_set_node(flow_builder *f, ir_id id, uint32_t node);
/* These three add a step for the instruction in hand. */
void builder_add_step(flow_builder *f, uint32_t to, uint32_t from, bool drops_selector);
void builder_flow_to_result(flow_builder *f, uint32_t from, bool drops_selector);
void builder_pass_on(flow_builder *f, ir_id value, uint32_t node);

/* ---- flow_memory.c */

/* `stored` is 0 for a load. */
void builder_access(flow_builder *f, ir_id address, ir_id stored);
void builder_declare_variable(flow_builder *f, ir_inst *variable);
void builder_derive(flow_builder *f, const ir_inst *inst);
void builder_copy_memory(flow_builder *f, const ir_inst *copy);
void builder_composite(flow_builder *f, const ir_inst *inst);
void builder_view_operands(flow_builder *f, const ir_inst *inst);

/* ---- flow_escapes.c */

void builder_expose(flow_builder *f, const ir_inst *conversion);
void builder_from_integer(flow_builder *f, const ir_inst *inst);
void builder_escape(flow_builder *f, const ir_inst *inst);
