/* Names for operands. Each row defines a function that reads the operand, and the operand's index in `ops`:
 *
 *     ir_id value = ir_stored_value(store);
 *     ir_set_operand(m, store, IR_STORED_VALUE, other);
 *
 * An optional operand that is absent reads as 0. */
#pragma once

#include "ir/module.h"

/* clang-format off */
#define IR_OPERAND(read, INDEX, i) \
    enum { INDEX = (i) }; \
    static inline uint32_t read(const ir_inst *inst) { return inst->ops[i]; }
#define IR_OPTIONAL_OPERAND(read, INDEX, i) \
    enum { INDEX = (i) }; \
    static inline uint32_t read(const ir_inst *inst) { return ir_word(inst, i); }

/* ---- Memory */
IR_OPERAND(ir_pointer, IR_POINTER, 0) /* Of a load, store, atomic or lifetime marker. */
IR_OPERAND(ir_stored_value, IR_STORED_VALUE, 1)
IR_OPERAND(ir_copy_target, IR_COPY_TARGET, 0)
IR_OPERAND(ir_copy_source, IR_COPY_SOURCE, 1)
IR_OPERAND(ir_copy_size, IR_COPY_SIZE, 2)
IR_OPTIONAL_OPERAND(ir_sized_copy_mask, IR_SIZED_COPY_MASK, 3)
IR_OPTIONAL_OPERAND(ir_load_mask, IR_LOAD_MASK, 1)
IR_OPTIONAL_OPERAND(ir_store_mask, IR_STORE_MASK, 2) /* Of a store or a copy. */
IR_OPERAND(ir_lifetime_size, IR_LIFETIME_SIZE, 1)
IR_OPERAND(ir_array_member, IR_ARRAY_MEMBER, 1) /* Of an OpArrayLength. */
IR_OPERAND(ir_atomic_scope, IR_ATOMIC_SCOPE, 1)
IR_OPERAND(ir_atomic_semantics, IR_ATOMIC_SEMANTICS, 2)
IR_OPERAND(ir_atomic_value, IR_ATOMIC_VALUE, 3)
IR_OPERAND(ir_exchanged_value, IR_EXCHANGED_VALUE, 4) /* These two are of a compare-exchange. */
IR_OPERAND(ir_comparator, IR_COMPARATOR, 5)
IR_OPERAND(ir_storage_class, IR_STORAGE_CLASS, 0) /* Of a variable or a pointer type. */
IR_OPTIONAL_OPERAND(ir_initializer, IR_INITIALIZER, 1)
IR_OPTIONAL_OPERAND(ir_data_type, IR_DATA_TYPE, 1) /* Of an untyped variable. */
IR_OPERAND(ir_base, IR_BASE, 0) /* Of an access chain. */
IR_OPERAND(ir_element, IR_ELEMENT, 1) /* Of an OpPtrAccessChain. */
IR_OPERAND(ir_chain_index, IR_CHAIN_INDEX, 1) /* The first, of an OpAccessChain. */
IR_OPERAND(ir_base_type, IR_BASE_TYPE, 0) /* Of an untyped access chain. */
IR_OPERAND(ir_untyped_base, IR_UNTYPED_BASE, 1)

/* ---- Values */
IR_OPERAND(ir_source, IR_SOURCE, 0) /* What a copy, conversion or other unary instruction is made from. */
IR_OPERAND(ir_left, IR_LEFT, 0)
IR_OPERAND(ir_right, IR_RIGHT, 1)
IR_OPERAND(ir_composite, IR_COMPOSITE, 0) /* Of an extract, or of a dynamic insert. */
IR_OPERAND(ir_extract_index, IR_EXTRACT_INDEX, 1) /* The first. */
IR_OPERAND(ir_insert_object, IR_INSERT_OBJECT, 0)
IR_OPERAND(ir_insert_composite, IR_INSERT_COMPOSITE, 1)
IR_OPERAND(ir_insert_index, IR_INSERT_INDEX, 2)
IR_OPERAND(ir_dynamic_component, IR_DYNAMIC_COMPONENT, 1) /* What an OpVectorInsertDynamic inserts. */
IR_OPERAND(ir_condition, IR_CONDITION, 0) /* These three are of a select or a conditional branch. */
IR_OPERAND(ir_if_true, IR_IF_TRUE, 1)
IR_OPERAND(ir_if_false, IR_IF_FALSE, 2)
IR_OPERAND(ir_spec_opcode, IR_SPEC_OPCODE, 0)
IR_OPERAND(ir_spec_operand, IR_SPEC_OPERAND, 1) /* The first. */
IR_OPERAND(ir_ext_import, IR_EXT_IMPORT, 0)
IR_OPERAND(ir_ext_opcode, IR_EXT_OPCODE, 1)
IR_OPERAND(ir_ext_argument, IR_EXT_ARGUMENT, 2) /* The first. */
IR_OPTIONAL_OPERAND(ir_ext_second_argument, IR_EXT_SECOND_ARGUMENT, 3)
IR_OPERAND(ir_accessed_image, IR_ACCESSED_IMAGE, 0)
IR_OPERAND(ir_coordinate, IR_COORDINATE, 1)
IR_OPERAND(ir_written_texel, IR_WRITTEN_TEXEL, 2)
IR_OPERAND(ir_sampler, IR_SAMPLER, 1)
IR_OPERAND(ir_texel_sample, IR_TEXEL_SAMPLE, 2) /* Of an OpImageTexelPointer. */
IR_OPTIONAL_OPERAND(ir_gather_mask, IR_GATHER_MASK, 3)
IR_OPERAND(ir_group_operation, IR_GROUP_OPERATION, 1)
IR_OPERAND(ir_cast_class, IR_CAST_CLASS, 1) /* Of an OpGenericCastToPtrExplicit. */
IR_OPERAND(ir_vector_offset, IR_VECTOR_OFFSET, 1) /* These two are of a cooperative vector's store. */
IR_OPERAND(ir_stored_vector, IR_STORED_VECTOR, 2)

/* ---- Control flow and functions */
IR_OPERAND(ir_branch_target, IR_BRANCH_TARGET, 0)
IR_OPERAND(ir_phi_value, IR_PHI_VALUE, 0) /* These two are of the first pair. */
IR_OPERAND(ir_phi_label, IR_PHI_LABEL, 1)
IR_OPERAND(ir_selector, IR_SELECTOR, 0)
IR_OPERAND(ir_default_label, IR_DEFAULT_LABEL, 1)
IR_OPERAND(ir_merge_label, IR_MERGE_LABEL, 0)
IR_OPERAND(ir_continue_label, IR_CONTINUE_LABEL, 1)
IR_OPERAND(ir_loop_control, IR_LOOP_CONTROL, 2)
IR_OPERAND(ir_selection_control, IR_SELECTION_CONTROL, 1)
IR_OPERAND(ir_callee, IR_CALLEE, 0)
IR_OPERAND(ir_returned_value, IR_RETURNED_VALUE, 0)
IR_OPERAND(ir_function_control, IR_FUNCTION_CONTROL, 0)
IR_OPERAND(ir_function_type, IR_FUNCTION_TYPE, 1)

/* ---- Types */
IR_OPERAND(ir_bit_width, IR_BIT_WIDTH, 0)
IR_OPERAND(ir_signedness, IR_SIGNEDNESS, 1)
IR_OPERAND(ir_float_encoding, IR_FLOAT_ENCODING, 1)
IR_OPERAND(ir_element_type, IR_ELEMENT_TYPE, 0) /* Of an array, vector, matrix or sampled image. */
IR_OPERAND(ir_literal_length, IR_LITERAL_LENGTH, 1)
IR_OPERAND(ir_length_id, IR_LENGTH_ID, 1) /* Of an array or a cooperative vector. */
IR_OPERAND(ir_pointee_type, IR_POINTEE_TYPE, 1)
IR_OPERAND(ir_forward_pointer, IR_FORWARD_POINTER, 0)
IR_OPERAND(ir_forward_class, IR_FORWARD_CLASS, 1)
IR_OPERAND(ir_return_type, IR_RETURN_TYPE, 0)
IR_OPERAND(ir_image_sampled_type, IR_IMAGE_SAMPLED_TYPE, 0)
IR_OPERAND(ir_image_dim, IR_IMAGE_DIM, 1)
IR_OPERAND(ir_image_depth, IR_IMAGE_DEPTH, 2)
IR_OPERAND(ir_image_arrayed, IR_IMAGE_ARRAYED, 3)
IR_OPERAND(ir_image_multisampled, IR_IMAGE_MULTISAMPLED, 4)
IR_OPERAND(ir_image_sampled, IR_IMAGE_SAMPLED, 5)
IR_OPERAND(ir_image_format, IR_IMAGE_FORMAT, 6)

/* ---- Declarations */
IR_OPERAND(ir_capability, IR_CAPABILITY, 0)
IR_OPERAND(ir_declared_addressing, IR_DECLARED_ADDRESSING, 0)
IR_OPERAND(ir_declared_memory_model, IR_DECLARED_MEMORY_MODEL, 1)
IR_OPERAND(ir_execution_model, IR_EXECUTION_MODEL, 0)
IR_OPERAND(ir_entry_function, IR_ENTRY_FUNCTION, 1)
IR_OPERAND(ir_execution_mode, IR_EXECUTION_MODE, 1)
IR_OPERAND(ir_annotated, IR_ANNOTATED, 0) /* The target of a name, decoration or execution mode. */
IR_OPERAND(ir_decoration_kind, IR_DECORATION_KIND, 1)
IR_OPERAND(ir_decoration_value, IR_DECORATION_VALUE, 2)
IR_OPERAND(ir_annotated_member, IR_ANNOTATED_MEMBER, 1)
IR_OPERAND(ir_member_decoration, IR_MEMBER_DECORATION, 2)
IR_OPERAND(ir_source_language, IR_SOURCE_LANGUAGE, 0)
IR_OPERAND(ir_source_file, IR_SOURCE_FILE, 2)
IR_OPERAND(ir_line_file, IR_LINE_FILE, 0)
IR_OPERAND(ir_line_number, IR_LINE_NUMBER, 1)

/* ---- Debug information */
IR_OPTIONAL_OPERAND(ir_debug_operand, IR_DEBUG_OPERAND, 3) /* The variable of a DebugDeclare, or the value of a DebugValue. */
IR_OPERAND(ir_debug_scope, IR_DEBUG_SCOPE, 2) /* These two are of a DebugScope. */
IR_OPTIONAL_OPERAND(ir_debug_inlined_at, IR_DEBUG_INLINED_AT, 3)
IR_OPERAND(ir_debug_site_line, IR_DEBUG_SITE_LINE, 2) /* These three are of a DebugInlinedAt. */
IR_OPERAND(ir_debug_site_scope, IR_DEBUG_SITE_SCOPE, 3)
IR_OPTIONAL_OPERAND(ir_debug_site_next, IR_DEBUG_SITE_NEXT, 4)
IR_OPTIONAL_OPERAND(ir_debug_source, IR_DEBUG_SOURCE, 2) /* Of a DebugLine; or the file of a DebugSource. */
IR_OPTIONAL_OPERAND(ir_debug_line, IR_DEBUG_LINE, 3)
IR_OPERAND(ir_debug_function, IR_DEBUG_FUNCTION, 2) /* Of a DebugFunctionDefinition. */
IR_OPERAND(ir_debug_base_type, IR_DEBUG_BASE_TYPE, 2) /* These two are of a vector's type. */
IR_OPERAND(ir_debug_count, IR_DEBUG_COUNT, 3)
IR_OPERAND(ir_debug_class, IR_DEBUG_CLASS, 3) /* Of a pointer's type. */
/* clang-format on */
