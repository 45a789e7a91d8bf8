cmake_minimum_required(VERSION 3.22)
project(spv-legalize VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A SPIR-V to SPIR-V legalizer and optimizer")

option(SPV_LEGALIZE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SPV_LEGALIZE_WERROR "Treat compiler warnings as errors" ${PROJECT_IS_TOP_LEVEL})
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

# The library

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
set(generator ${PROJECT_SOURCE_DIR}/cmake/generate_grammar.py)
file(GLOB generator_landed CONFIGURE_DEPENDS ${generator})
if(generator_landed)
    file(GLOB grammars ${SPV_LEGALIZE_GRAMMAR_DIR}/*.grammar.json)
    add_custom_command(OUTPUT grammar_tables.c
        COMMAND Python3::Interpreter ${generator} ${SPV_LEGALIZE_GRAMMAR_DIR} grammar_tables.c
        DEPENDS ${generator} ${grammars}
        VERBATIM)
    list(APPEND library_sources ${PROJECT_BINARY_DIR}/grammar_tables.c)
endif()
if(NOT library_sources)
    file(CONFIGURE OUTPUT empty.c CONTENT "typedef int empty;\n")
    set(library_sources ${PROJECT_BINARY_DIR}/empty.c)
endif()

add_library(spv-legalize-static STATIC ${library_sources})
add_library(spv-legalize::library ALIAS spv-legalize-static)
set_target_properties(spv-legalize-static PROPERTIES OUTPUT_NAME spv-legalize POSITION_INDEPENDENT_CODE ON)
target_include_directories(spv-legalize-static PUBLIC include PRIVATE src)
target_compile_definitions(spv-legalize-static PRIVATE SPV_LEGALIZE_VERSION="${PROJECT_VERSION}")
target_link_libraries(spv-legalize-static
    PRIVATE SPIRV-Headers::SPIRV-Headers ${SPV_LEGALIZE_SPIRV_TOOLS} Threads::Threads m)

# The tools, which see only the public headers

function(add_tool name)
    file(GLOB main CONFIGURE_DEPENDS tools/${name}.c)
    if(NOT main)
        return()
    endif()
    file(GLOB sources CONFIGURE_DEPENDS tools/common/*.c ${ARGN})
    add_executable(${name} ${main} ${sources})
    add_executable(spv-legalize::${name} ALIAS ${name})
    target_include_directories(${name} PRIVATE tools)
    target_link_libraries(${name} PRIVATE spv-legalize-static Threads::Threads)
endfunction()

add_tool(spv-legalize tools/legalize/*.c)
add_tool(spv-coopvec-matrix)

if(SPV_LEGALIZE_TESTS)
    enable_testing()
    add_subdirectory(test)
endif()
