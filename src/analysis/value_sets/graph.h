/* What the files of the trace share. */
#pragma once

#include "analysis/value_sets/trace.h"

enum { TRACE_MAX_NODES = 1 << 19 };

/* A node of its own, to be filled in by the caller. */
trace_node *trace_new_node(tracer *t, trace_kind kind, ir_id type, const ir_inst *inst);
void trace_add_child(tracer *t, trace_node *node, trace_node *child);
/* The one node for the question. trace_solve has it explained later, so nothing recurses. */
trace_node *trace_ask(tracer *t, trace_question question, ir_id type);
trace_node *trace_ask_value(tracer *t, ir_id id, uint32_t context, word_span path, ir_id type);

/* These give a node its kind and children. */
void trace_explain_value(tracer *t, trace_node *node, trace_question question);
void trace_explain_memory(tracer *t, trace_node *node, trace_question question);
/* As what `pointer`, which has the node's part at `path`, points at before `inst`. */
void trace_explain_load(tracer *t, trace_node *node, ir_inst *inst, trace_part pointer);
/* As a composite of its members, for each of which the same question is asked. */
void trace_explain_members(tracer *t, trace_node *node, trace_question question);
/* As a PICK with its child 0. */
void trace_begin_pick(tracer *t, trace_node *node, const ir_inst *inst, ir_id selector, uint32_t context);
void trace_explain_scalar(tracer *t, trace_node *node, trace_scalar scalar);
void trace_explain_unset(tracer *t, trace_node *node, trace_question question);
/* Makes it a CALLERS node with `calls` but no children yet. */
void trace_explain_callers(tracer *t, trace_node *node, const ir_function *function);

/* The value as it is when control goes from one block to another, where the branch may have tested it. */
trace_node *trace_on_edge(tracer *t, trace_node *node, trace_part value, const ir_block *from, ir_id to);

/* The context inside the call. */
uint32_t trace_enter(tracer *t, ir_inst *call, uint32_t context);

/* Fills `aliases` and `writers` for the variable, once. */
void trace_survey(tracer *t, ir_id variable);
/* Whether the instruction leaves alone what its operand points to. */
bool trace_only_reads(const ir_module *m, const ir_inst *inst, uint32_t operand);

word_span trace_join(tracer *t, word_span head, word_span tail);

static inline word_span trace_rest(word_span path, uint32_t skipped)
{
    return (word_span){skipped < path.count ? path.words + skipped : NULL, path.count - skipped};
}
