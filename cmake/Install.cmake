# What `cmake --install` and `cpack` give. Every path in it is relative, so the tree can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

option(SPV_LEGALIZE_BUNDLE "Install a private copy of SPIRV-Tools, and of the C++ runtime beside it" ON)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/spv-legalize)
set(bundle_dir ${CMAKE_INSTALL_LIBDIR}/spv-legalize)
set(licence_dir ${CMAKE_INSTALL_DOCDIR}/licenses)
if(SPV_LEGALIZE_VALIDATOR)
    get_target_property(spirv_tools ${SPV_LEGALIZE_SPIRV_TOOLS} LOCATION)
    cmake_path(GET spirv_tools FILENAME spirv_tools_name)
    cmake_path(GET spirv_tools PARENT_PATH spirv_tools_dir)
endif()

function(spv_legalize_bundle name)
    file(REAL_PATH ${spirv_tools_dir}/${name} real)
    install(FILES ${real} DESTINATION ${bundle_dir} RENAME ${name})
    # conda-forge's C++ runtime is nine tenths debug information.
    install(CODE "execute_process(COMMAND \"${CMAKE_STRIP}\" --strip-debug
                  \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${bundle_dir}/${name}\")")
endfunction()

if(SPV_LEGALIZE_BUNDLE AND SPV_LEGALIZE_VALIDATOR)
    spv_legalize_bundle(${spirv_tools_name})
    install(FILES LICENSE DESTINATION ${licence_dir} RENAME SPIRV-Tools.txt) # Apache-2.0, as we are.
    install(FILES cmake/NOTICE.txt DESTINATION ${licence_dir})

    # A SPIRV-Tools that came with a C++ runtime of its own may need a newer one than the system has.
    set(exception ${spirv_tools_dir}/../share/licenses/gcc-libs/RUNTIME.LIBRARY.EXCEPTION)
    if(EXISTS ${spirv_tools_dir}/libstdc++.so.6 AND EXISTS ${exception})
        spv_legalize_bundle(libstdc++.so.6)
        spv_legalize_bundle(libgcc_s.so.1)
        install(FILES ${exception} DESTINATION ${licence_dir} RENAME GCC-exception-3.1.txt)
        install(FILES /usr/share/common-licenses/GPL-3 DESTINATION ${licence_dir} RENAME GPL-3.0.txt OPTIONAL)
    endif()

    file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET spv-legalize spv-coopvec-matrix APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib}/spv-legalize)
    set_property(TARGET spv-legalize-shared APPEND PROPERTY INSTALL_RPATH $ORIGIN/spv-legalize)
    set(spirv_tools_for_cmake $<INSTALL_PREFIX>/${bundle_dir}/${spirv_tools_name})
    set(spirv_tools_for_pkg_config \${libdir}/spv-legalize)
else()
    set(spirv_tools_for_cmake ${spirv_tools})
    set(spirv_tools_for_pkg_config ${spirv_tools_dir})
endif()
target_link_libraries(spv-legalize-static
    INTERFACE "$<INSTALL_INTERFACE:${spirv_tools_for_cmake};${SPV_LEGALIZE_SYSTEM_LIBRARIES}>")

install(TARGETS spv-legalize spv-coopvec-matrix spv-legalize-static spv-legalize-shared
        EXPORT spv-legalize INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY docs/man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY docs/ TYPE DOC PATTERN man EXCLUDE)
install(FILES LICENSE TYPE DOC)
file(GLOB completions CONFIGURE_DEPENDS tools/completion/*)
foreach(script IN LISTS completions)
    cmake_path(GET script STEM command)
    install(FILES ${script} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${command})
endforeach()

install(EXPORT spv-legalize NAMESPACE spv-legalize:: FILE spv-legalize-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(spv-legalize-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/spv-legalize-config.cmake cmake/SpvLegalize.cmake
              ${PROJECT_BINARY_DIR}/spv-legalize-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN SPV_LEGALIZE_SYSTEM_LIBRARIES " -l" system_libraries)
if(SPV_LEGALIZE_VALIDATOR)
    set(spirv_tools_flags "-L${spirv_tools_for_pkg_config} -lSPIRV-Tools")
endif()
configure_file(cmake/spv-legalize.pc.in spv-legalize.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/spv-legalize.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_PACKAGE_FILE_NAME spv-legalize-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
    set(CPACK_STRIP_FILES ON)
    include(CPack)
endif()
