/* The enumerants of SPIR-V and of the extended instruction sets that passes read. */
#ifndef SPVL_IR_SPIRV_H
#define SPVL_IR_SPIRV_H

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/OpenCLDebugInfo100.h>
#include <spirv/unified1/spirv.h>

#define SPIRV_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)

#endif
