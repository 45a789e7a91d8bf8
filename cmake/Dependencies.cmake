# Finds what building needs, and sets:
#   SPV_LEGALIZE_GRAMMAR_DIR         the folder with spirv.core.grammar.json
#   SPV_LEGALIZE_SPIRV_TOOLS         the SPIRV-Tools target to link, unless SPV_LEGALIZE_VALIDATOR is off
#   SPV_LEGALIZE_SYSTEM_LIBRARIES    what to link after it
#
# Neither Khronos package states a useful version to CMake (SPIRV-Headers has said 1.5.5 for years),
# so each is dated by a name that its oldest usable release introduced.

function(spv_legalize_require_name package header name)
    file(STRINGS ${header} found REGEX ${name} LIMIT_COUNT 1)
    if(NOT found)
        message(FATAL_ERROR "spv-legalize needs ${package} or later, but ${header} is older. "
                            "Point CMAKE_PREFIX_PATH at a newer one, or run scripts/build.")
    endif()
endfunction()

function(spv_legalize_find_header result target header)
    get_target_property(directories ${target} INTERFACE_INCLUDE_DIRECTORIES)
    string(REGEX REPLACE "\\$<BUILD_INTERFACE:([^>]*)>" "\\1" directories "${directories}")
    find_file(path ${header} PATHS ${directories} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)
    set(${result} ${path} PARENT_SCOPE)
endfunction()

find_package(Threads REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# A parent project may have built either package itself.
if(NOT TARGET SPIRV-Headers::SPIRV-Headers)
    find_package(SPIRV-Headers CONFIG REQUIRED)
endif()
spv_legalize_find_header(spirv_h SPIRV-Headers::SPIRV-Headers spirv/unified1/spirv.h)
spv_legalize_require_name("SPIRV-Headers 1.4.309" ${spirv_h} SpvCapabilityCooperativeVectorNV)
cmake_path(GET spirv_h PARENT_PATH SPV_LEGALIZE_GRAMMAR_DIR)

if(NOT SPV_LEGALIZE_VALIDATOR)
    set(SPV_LEGALIZE_SYSTEM_LIBRARIES m)
    return()
endif()
if(NOT TARGET SPIRV-Tools AND NOT TARGET SPIRV-Tools-static)
    find_package(SPIRV-Tools CONFIG REQUIRED)
endif()

if(TARGET SPIRV-Tools-static)
    set(SPV_LEGALIZE_SPIRV_TOOLS SPIRV-Tools-static)
    set(SPV_LEGALIZE_SYSTEM_LIBRARIES stdc++ m)
else()
    set(SPV_LEGALIZE_SPIRV_TOOLS SPIRV-Tools)
    set(SPV_LEGALIZE_SYSTEM_LIBRARIES m)
endif()

spv_legalize_find_header(libspirv_h ${SPV_LEGALIZE_SPIRV_TOOLS} spirv-tools/libspirv.h)
spv_legalize_require_name("SPIRV-Tools 2025.1" ${libspirv_h} SPV_OPERAND_TYPE_COOPERATIVE_VECTOR_MATRIX_LAYOUT)
