# Each unit/NAME.c is a program that sees the library's internals. Exit status 77 means skipped.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source IN LISTS unit_tests)
    cmake_path(GET source STEM name)
    add_executable(unit-${name} ${source})
    target_include_directories(unit-${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_compile_options(unit-${name} PRIVATE -UNDEBUG)
    target_link_libraries(unit-${name}
        PRIVATE spv-legalize-static SPIRV-Headers::SPIRV-Headers ${SPV_LEGALIZE_SPIRV_TOOLS} Threads::Threads m)
    add_test(NAME unit/${name} COMMAND unit-${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(unit/${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
