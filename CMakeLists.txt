cmake_minimum_required(VERSION 3.22)
project(spv-legalize VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "A SPIR-V to SPIR-V legalizer and optimizer")

# A warning from a compiler that the tests never run must not stop a user's build.
set(is_strict OFF)
if(PROJECT_IS_TOP_LEVEL AND CMAKE_HOST_SYSTEM_NAME STREQUAL Linux)
    set(is_strict ON)
endif()

option(SPV_LEGALIZE_VALIDATOR "Validate, assemble and disassemble with SPIRV-Tools" ON)
option(SPV_LEGALIZE_LAYER "Build the Vulkan layer, where Vulkan's headers are found" ${PROJECT_IS_TOP_LEVEL})
option(SPV_LEGALIZE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SPV_LEGALIZE_WERROR "Treat compiler warnings as errors" ${is_strict})
option(SPV_LEGALIZE_INSTALL "Add the install and packaging rules" ${PROJECT_IS_TOP_LEVEL})
option(SPV_LEGALIZE_LTO "Optimize the tool across files in a Release build with GCC" ${PROJECT_IS_TOP_LEVEL})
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
include(cmake/Platform.cmake)
include(cmake/Library.cmake)
include(cmake/SpvLegalize.cmake)

# Makes a tool of tools/NAME.c, and of the files in tools/FOLDER and tools/common.
function(spv_legalize_add_tool name folder library)
    file(GLOB sources CONFIGURE_DEPENDS tools/common/*.c tools/${folder}/*.c)
    add_executable(${name} tools/${name}.c ${sources})
    add_executable(spv-legalize::${name} ALIAS ${name})
    target_include_directories(${name} PRIVATE tools)
    target_link_libraries(${name} PRIVATE ${library})
    spv_legalize_make_program(${name})
endfunction()

spv_legalize_add_tool(spv-legalize legalize spv-legalize-for-tool)
spv_legalize_add_tool(spv-coopvec-matrix matrix spv-legalize::library)

if(SPV_LEGALIZE_INSTALL)
    include(cmake/Install.cmake)
endif()
if(SPV_LEGALIZE_LAYER)
    add_subdirectory(layer)
endif()
# The tests run on Linux. Those in test/cross run the builds for other systems from there.
if(SPV_LEGALIZE_TESTS AND SPV_LEGALIZE_VALIDATOR AND CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING)
    enable_testing()
    add_subdirectory(test)
    add_subdirectory(fuzz)
endif()
