# The Vulkan layer, with its manifest beside it. It needs Vulkan's headers, but not the loader.

find_path(Vulkan_INCLUDE_DIR vulkan/vk_layer.h HINTS $ENV{VULKAN_SDK}/include)
set(vulkan_core ${Vulkan_INCLUDE_DIR}/vulkan/vulkan_core.h)
if(Vulkan_INCLUDE_DIR)
    file(STRINGS ${vulkan_core} is_new_enough REGEX "define VK_EXT_shader_long_vector")
endif()
if(NOT is_new_enough)
    message(STATUS "The Vulkan layer is left out: it needs Vulkan's headers with VK_EXT_shader_long_vector")
    return()
endif()
file(STRINGS ${vulkan_core} vulkan_patch REGEX "^#define VK_HEADER_VERSION ")
string(REGEX MATCH "[0-9]+" vulkan_patch "${vulkan_patch}")

set(generator ${CMAKE_CURRENT_SOURCE_DIR}/generate.py)
add_custom_command(OUTPUT prototypes.h structure_sizes.c
    COMMAND Python3::Interpreter ${generator} ${vulkan_core} ${CMAKE_CURRENT_SOURCE_DIR}/layer.h .
    DEPENDS ${generator} ${vulkan_core} layer.h
    VERBATIM)
add_custom_target(spv-legalize-layer-headers DEPENDS prototypes.h)

set(name VkLayer_SPVL_cooperative_vector)
file(GLOB sources CONFIGURE_DEPENDS *.c)
set(kind MODULE)
if(APPLE)
    set(kind SHARED) # There a module is a bundle, which only Apple's linker makes.
endif()
add_library(spv-legalize-layer ${kind} ${sources} structure_sizes.c)
add_dependencies(spv-legalize-layer spv-legalize-layer-headers)
set_target_properties(spv-legalize-layer PROPERTIES OUTPUT_NAME ${name}
                      LIBRARY_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_BINARY_DIR}>)
target_include_directories(spv-legalize-layer PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(spv-legalize-layer SYSTEM PRIVATE ${Vulkan_INCLUDE_DIR})
target_compile_definitions(spv-legalize-layer PRIVATE VK_NO_PROTOTYPES)
target_link_libraries(spv-legalize-layer PRIVATE spv-legalize-without-validator spv-legalize-platform SPIRV-Headers::SPIRV-Headers)
# An application may have a spv-legalize of its own.
spv_legalize_export_only(spv-legalize-layer vkNegotiateLoaderLayerInterfaceVersion)

# On Windows the loader takes a path for relative only if it has a backslash, and a manifest stays beside its DLL.
if(WIN32)
    set_target_properties(spv-legalize-layer PROPERTIES PREFIX "" SUFFIX .dll)
    set(library_path ".\\\\${name}.dll")
    set(installed_path ${library_path})
    set(library_dir ${CMAKE_INSTALL_BINDIR})
    set(manifest_dir ${CMAKE_INSTALL_BINDIR})
else()
    set(file lib${name}${CMAKE_SHARED_LIBRARY_SUFFIX})
    set(library_path ./${file})
    file(RELATIVE_PATH installed_path ${CMAKE_INSTALL_FULL_DATADIR}/vulkan/explicit_layer.d ${CMAKE_INSTALL_FULL_LIBDIR}/${file})
    set(library_dir ${CMAKE_INSTALL_LIBDIR})
    set(manifest_dir ${CMAKE_INSTALL_DATADIR}/vulkan/explicit_layer.d)
endif()
configure_file(manifest.json.in ${name}.json @ONLY)

if(SPV_LEGALIZE_INSTALL)
    set(library_path ${installed_path})
    configure_file(manifest.json.in installed/${name}.json @ONLY)
    install(TARGETS spv-legalize-layer LIBRARY DESTINATION ${library_dir})
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/installed/${name}.json DESTINATION ${manifest_dir})
endif()
