cmake_minimum_required(VERSION 3.22)
project(spv-legalize VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A SPIR-V to SPIR-V legalizer and optimizer")

option(SPV_LEGALIZE_VALIDATOR "Validate, assemble and disassemble with SPIRV-Tools" ON)
option(SPV_LEGALIZE_LAYER "Build the Vulkan layer, where Vulkan's headers are found" ${PROJECT_IS_TOP_LEVEL})
option(SPV_LEGALIZE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SPV_LEGALIZE_WERROR "Treat compiler warnings as errors" ${PROJECT_IS_TOP_LEVEL})
option(SPV_LEGALIZE_INSTALL "Add the install and packaging rules" ${PROJECT_IS_TOP_LEVEL})
option(SPV_LEGALIZE_LTO "Optimize across the library's files in a Release build with GCC" ON)
set(SPV_LEGALIZE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})

include(cmake/Dependencies.cmake)

# Constant folding must round as the shader would, with every compiler: no fused multiply-add.
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -ffp-contract=off)
add_compile_definitions(_XOPEN_SOURCE=700)
if(SPV_LEGALIZE_WERROR)
    add_compile_options(-Werror)
endif()
if(SPV_LEGALIZE_SANITIZE)
    add_compile_options(-fsanitize=${SPV_LEGALIZE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${SPV_LEGALIZE_SANITIZE})
endif()

include(cmake/Library.cmake)
include(cmake/SpvLegalize.cmake)

# The tools see only the public headers.
function(spv_legalize_add_tool name)
    file(GLOB sources CONFIGURE_DEPENDS tools/common/*.c ${ARGN})
    add_executable(${name} tools/${name}.c ${sources})
    add_executable(spv-legalize::${name} ALIAS ${name})
    target_include_directories(${name} PRIVATE tools)
    target_link_libraries(${name} PRIVATE spv-legalize::library Threads::Threads)
endfunction()

spv_legalize_add_tool(spv-legalize tools/legalize/*.c)
spv_legalize_add_tool(spv-coopvec-matrix)

if(SPV_LEGALIZE_INSTALL)
    include(cmake/Install.cmake)
endif()
if(SPV_LEGALIZE_LAYER)
    add_subdirectory(layer)
endif()
if(SPV_LEGALIZE_TESTS AND SPV_LEGALIZE_VALIDATOR)
    enable_testing()
    add_subdirectory(test)
    add_subdirectory(fuzz)
endif()
