# Installs a private copy of SPIRV-Tools, unless SPV_LEGALIZE_BUNDLE is off. Sets where a user's build finds it:
#   spirv_tools_for_cmake         the file to link
#   spirv_tools_for_pkg_config    its folder

option(SPV_LEGALIZE_BUNDLE "Install a private copy of SPIRV-Tools, and of the C++ runtime beside it" ON)

set(bundle_dir ${CMAKE_INSTALL_LIBDIR}/spv-legalize)
set(licence_dir ${CMAKE_INSTALL_DOCDIR}/licenses)

# Sets `result` to the imported SPIRV-Tools' LOCATION or IMPLIB, for this kind of build or the nearest.
function(spv_legalize_find_imported result property)
    string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
    get_target_property(offered ${SPV_LEGALIZE_SPIRV_TOOLS} IMPORTED_CONFIGURATIONS)
    set(suffixes ${build_type} RELEASE ${offered})
    list(TRANSFORM suffixes PREPEND _)
    foreach(suffix IN LISTS suffixes ITEMS "")
        get_target_property(path ${SPV_LEGALIZE_SPIRV_TOOLS} IMPORTED_${property}${suffix})
        if(path)
            set(${result} ${path} PARENT_SCOPE)
            return()
        endif()
    endforeach()
    message(FATAL_ERROR "To install spv-legalize, take SPIRV-Tools from a package. Or turn SPV_LEGALIZE_INSTALL off.")
endfunction()

function(spv_legalize_bundle path folder)
    cmake_path(GET path FILENAME name)
    file(REAL_PATH ${path} real)
    install(FILES ${real} DESTINATION ${folder} RENAME ${name})
    # conda-forge's C++ runtime is nine tenths debug information.
    if(CMAKE_SYSTEM_NAME STREQUAL Linux)
        install(CODE "execute_process(COMMAND \"${CMAKE_STRIP}\" --strip-debug
                      \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/${name}\")")
    endif()
endfunction()

if(NOT SPV_LEGALIZE_VALIDATOR)
    return()
endif()

spv_legalize_find_imported(library LOCATION)
set(linked ${library})
if(WIN32 AND SPV_LEGALIZE_SPIRV_TOOLS_IS_SHARED)
    spv_legalize_find_imported(linked IMPLIB)
endif()
cmake_path(GET linked FILENAME linked_name)
cmake_path(GET linked PARENT_PATH linked_dir)

if(NOT SPV_LEGALIZE_BUNDLE)
    set(spirv_tools_for_cmake ${linked})
    set(spirv_tools_for_pkg_config ${linked_dir})
    return()
endif()
set(spirv_tools_for_cmake $<INSTALL_PREFIX>/${bundle_dir}/${linked_name})
set(spirv_tools_for_pkg_config \${libdir}/spv-legalize)

spv_legalize_bundle(${linked} ${bundle_dir})
if(NOT linked STREQUAL library)
    spv_legalize_bundle(${library} ${CMAKE_INSTALL_BINDIR}) # Windows looks for a DLL beside the program.
endif()
install(FILES LICENSE DESTINATION ${licence_dir} RENAME SPIRV-Tools.txt) # Apache-2.0, as we are.
install(FILES cmake/NOTICE.txt DESTINATION ${licence_dir})

# A SPIRV-Tools that came with a C++ runtime of its own may need a newer one than the system has.
set(exception ${linked_dir}/../share/licenses/gcc-libs/RUNTIME.LIBRARY.EXCEPTION)
if(EXISTS ${linked_dir}/libstdc++.so.6 AND EXISTS ${exception})
    spv_legalize_bundle(${linked_dir}/libstdc++.so.6 ${bundle_dir})
    spv_legalize_bundle(${linked_dir}/libgcc_s.so.1 ${bundle_dir})
    install(FILES ${exception} DESTINATION ${licence_dir} RENAME GCC-exception-3.1.txt)
    install(FILES /usr/share/common-licenses/GPL-3 DESTINATION ${licence_dir} RENAME GPL-3.0.txt OPTIONAL)
endif()

if(APPLE)
    set(origin @loader_path)
else()
    set(origin $ORIGIN)
endif()
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET spv-legalize spv-coopvec-matrix APPEND PROPERTY INSTALL_RPATH ${origin}/${bin_to_lib}/spv-legalize)
set_property(TARGET spv-legalize-shared APPEND PROPERTY INSTALL_RPATH ${origin}/spv-legalize)
