# The Vulkan SDK for Windows has the headers and the library of both Khronos packages, but their CMake files are
# missing or broken in several releases. So this makes the same targets of what CMake's FindVulkan finds there.

# Any other package, such as vcpkg's, comes first. The SDK's own would be found through PATH.
if(NOT TARGET SPIRV-Headers::SPIRV-Headers)
    find_package(SPIRV-Headers CONFIG QUIET NO_SYSTEM_ENVIRONMENT_PATH)
endif()
if(NOT TARGET SPIRV-Headers::SPIRV-Headers)
    find_package(Vulkan REQUIRED)
    add_library(SPIRV-Headers::SPIRV-Headers INTERFACE IMPORTED)
    target_include_directories(SPIRV-Headers::SPIRV-Headers INTERFACE ${Vulkan_INCLUDE_DIR})
endif()

if(SPV_LEGALIZE_VALIDATOR AND NOT TARGET SPIRV-Tools AND NOT TARGET SPIRV-Tools-static)
    find_package(SPIRV-Tools CONFIG QUIET NO_SYSTEM_ENVIRONMENT_PATH)
    if(NOT SPIRV-Tools_FOUND)
        cmake_minimum_required(VERSION 3.25) # For this component.
        find_package(Vulkan REQUIRED COMPONENTS SPIRV-Tools)
        add_library(SPIRV-Tools-static ALIAS Vulkan::SPIRV-Tools)
    endif()
endif()
