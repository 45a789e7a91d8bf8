# Finds what building needs, and sets:
#   SPV_LEGALIZE_GRAMMAR_DIR              the folder with spirv.core.grammar.json
#   SPV_LEGALIZE_SPIRV_TOOLS              the SPIRV-Tools target to link, unless SPV_LEGALIZE_VALIDATOR is off
#   SPV_LEGALIZE_SPIRV_TOOLS_IS_SHARED
#   SPV_LEGALIZE_SYSTEM_LIBRARIES         what to link after it
#   SPV_LEGALIZE_MATH_LIBRARY             what to link without it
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

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

if(WIN32 AND DEFINED ENV{VULKAN_SDK})
    include(cmake/WindowsVulkanSdk.cmake)
endif()

# A parent project may have built either package itself.
if(NOT TARGET SPIRV-Headers::SPIRV-Headers)
    find_package(SPIRV-Headers CONFIG REQUIRED HINTS ENV VULKAN_SDK)
endif()
spv_legalize_find_header(spirv_h SPIRV-Headers::SPIRV-Headers spirv/unified1/spirv.h)
spv_legalize_require_name("SPIRV-Headers 1.4.309" ${spirv_h} SpvCapabilityCooperativeVectorNV)
cmake_path(GET spirv_h PARENT_PATH SPV_LEGALIZE_GRAMMAR_DIR)

if(NOT WIN32)
    set(SPV_LEGALIZE_MATH_LIBRARY m)
endif()
set(SPV_LEGALIZE_SYSTEM_LIBRARIES ${SPV_LEGALIZE_MATH_LIBRARY})
if(NOT SPV_LEGALIZE_VALIDATOR)
    return()
endif()
if(NOT TARGET SPIRV-Tools AND NOT TARGET SPIRV-Tools-static)
    find_package(SPIRV-Tools CONFIG REQUIRED HINTS ENV VULKAN_SDK)
endif()

if(TARGET SPIRV-Tools-static)
    set(SPV_LEGALIZE_SPIRV_TOOLS SPIRV-Tools-static)
else()
    set(SPV_LEGALIZE_SPIRV_TOOLS SPIRV-Tools)
endif()
get_target_property(kind ${SPV_LEGALIZE_SPIRV_TOOLS} TYPE)
string(COMPARE EQUAL ${kind} SHARED_LIBRARY SPV_LEGALIZE_SPIRV_TOOLS_IS_SHARED)

# A static SPIRV-Tools needs the C++ runtime, which only Microsoft's objects ask for by themselves.
if(NOT SPV_LEGALIZE_SPIRV_TOOLS_IS_SHARED)
    if(APPLE)
        list(PREPEND SPV_LEGALIZE_SYSTEM_LIBRARIES c++)
    elseif(MINGW OR NOT WIN32)
        list(PREPEND SPV_LEGALIZE_SYSTEM_LIBRARIES stdc++)
    endif()
endif()

spv_legalize_find_header(libspirv_h ${SPV_LEGALIZE_SPIRV_TOOLS} spirv-tools/libspirv.h)
spv_legalize_require_name("SPIRV-Tools 2025.1" ${libspirv_h} SPV_OPERAND_TYPE_COOPERATIVE_VECTOR_MATRIX_LAYOUT)
