# Compiles GLSL, legalizes it, and checks the result. Point CMAKE_PREFIX_PATH at an installed spv-legalize.
cmake_minimum_required(VERSION 3.22)
project(build-step NONE)

find_package(spv-legalize REQUIRED)
find_program(GLSLANG glslang REQUIRED)
find_program(SPIRV_VAL spirv-val REQUIRED)

foreach(shader square negate)
    add_custom_command(OUTPUT ${shader}.spv
        COMMAND ${GLSLANG} --quiet --target-env vulkan1.3 ${PROJECT_SOURCE_DIR}/${shader}.comp -o ${shader}.spv
        DEPENDS ${shader}.comp
        VERBATIM)
endforeach()

spv_legalize(shaders INPUTS square.spv negate.spv OUTPUT_DIR legal OPTIONS --target-env=vulkan1.3 -O)

add_custom_target(check
    COMMAND ${SPIRV_VAL} --target-env vulkan1.3 legal/square.spv
    COMMAND ${SPIRV_VAL} --target-env vulkan1.3 legal/negate.spv)
add_dependencies(check shaders)
