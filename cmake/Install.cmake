# What `cmake --install` and `cpack` give. Every path in it is relative, so the tree can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/spv-legalize)

include(cmake/InstallSpirvTools.cmake)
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
list(TRANSFORM SPV_LEGALIZE_SYSTEM_LIBRARIES PREPEND -l OUTPUT_VARIABLE system_libraries)
list(JOIN system_libraries " " system_libraries)
if(SPV_LEGALIZE_VALIDATOR)
    set(spirv_tools_flags "-L${spirv_tools_for_pkg_config} -lSPIRV-Tools")
endif()
configure_file(cmake/spv-legalize.pc.in spv-legalize.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/spv-legalize.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
    if(WIN32)
        set(CPACK_GENERATOR ZIP)
    else()
        set(CPACK_GENERATOR TGZ)
    endif()
    if(CMAKE_HOST_WIN32)
        include(InstallRequiredSystemLibraries) # The DLLs of MSVC's runtime.
    endif()
    set(CPACK_PACKAGE_FILE_NAME spv-legalize-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
    set(CPACK_STRIP_FILES ON)
    include(CPack)
endif()
