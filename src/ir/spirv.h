/* The enumerants of SPIR-V and of the extended instruction sets that passes read. */
#pragma once

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/OpenCLDebugInfo100.h>
#include <spirv/unified1/spirv.h>

#define SPIRV_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)
#define DEBUG_OP(name) NonSemanticShaderDebugInfo100Debug##name

enum { SPIRV_HEADER_WORDS = 5 };

/* These are newer than SPIRV-Headers 1.4.309, the oldest that we build with. */
#define OP_TYPE_HIT_OBJECT_EXT ((SpvOp)5313)
#define OP_GRAPH_ARM ((SpvOp)4183)
#define OP_BUFFER_POINTER_EXT ((SpvOp)5119)
#define CAPABILITY_INT4 ((SpvCapability)5112)
#define CAPABILITY_INVOCATION_REORDER_EXT ((SpvCapability)5388)
#define CAPABILITY_LONG_VECTOR ((SpvCapability)5425)
#define CAPABILITY_64_BIT_INDEXING ((SpvCapability)5426)
#define CAPABILITY_ANY_INTEGER ((SpvCapability)5844)
enum { DEBUG_TYPE_VECTOR_ID = 109 };
