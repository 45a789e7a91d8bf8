add_compile_definitions(_XOPEN_SOURCE=700)

function(add_internal_program name source)
    add_executable(${name} ${source})
    target_compile_options(${name} PRIVATE -UNDEBUG)
    target_link_libraries(${name} PRIVATE spv-legalize-internal Threads::Threads)
endfunction()

# Each driver/NAME.c and matrix/NAME.c is a program that sees the library's internals. Exit status 77 means skipped.
file(GLOB unit_tests CONFIGURE_DEPENDS driver/*.c matrix/*.c)
foreach(source IN LISTS unit_tests)
    cmake_path(GET source STEM name)
    add_internal_program(unit-${name} ${source})
    add_test(NAME unit/${name} COMMAND unit-${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(unit/${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

# The other tests need the tools of environments/test.yml. The scripts take settings.json to mean that all are here.
find_program(TEST_SPIRV_AS spirv-as)
find_program(TEST_SPIRV_DIS spirv-dis)
find_program(TEST_SPIRV_VAL spirv-val)
find_program(TEST_SPIRV_OPT spirv-opt)
find_program(TEST_GLSLANG glslang)
file(GLOB llvm_folders /usr/lib/llvm-*/bin)
find_program(TEST_FILECHECK FileCheck PATHS ${llvm_folders})
find_program(TEST_LIT lit)
find_program(TEST_PYTHON python3)
find_file(TEST_LAVAPIPE NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json
          PATH_SUFFIXES share/vulkan/icd.d)
find_file(TEST_VALIDATION_LAYER VkLayer_khronos_validation.json PATH_SUFFIXES share/vulkan/explicit_layer.d)
find_package(Vulkan 1.4.309 QUIET)
execute_process(COMMAND ${TEST_PYTHON} -c "import ml_dtypes, numpy, pytest; print(1)"
                OUTPUT_VARIABLE python_packages ERROR_QUIET)
foreach(needed TEST_SPIRV_AS TEST_SPIRV_DIS TEST_SPIRV_VAL TEST_SPIRV_OPT TEST_GLSLANG TEST_FILECHECK
               TEST_LIT TEST_LAVAPIPE Vulkan_FOUND python_packages)
    if(NOT ${needed})
        list(APPEND missing ${needed})
    endif()
endforeach()
if(missing)
    message(STATUS "Only the unit tests can run, for want of: ${missing}")
    add_test(NAME test-tools COMMAND ${CMAKE_COMMAND} -E echo "Missing: ${missing}. Run scripts/test.")
    set_tests_properties(test-tools PROPERTIES SKIP_REGULAR_EXPRESSION Missing)
    file(REMOVE ${CMAKE_CURRENT_BINARY_DIR}/settings.json)
    return()
endif()
execute_process(COMMAND ${TEST_PYTHON} -c "import pyopencl" RESULT_VARIABLE lacks_opencl ERROR_QUIET)
if(NOT lacks_opencl)
    set(TEST_OPENCL_PYTHON ${TEST_PYTHON} CACHE FILEPATH "A Python that can run kernels with pyopencl")
endif()
configure_file(settings.json.in settings.json @ONLY)

# The runner is a process around the driver, whose leaks and races are not ours: no sanitizers.
file(GLOB runner_sources CONFIGURE_DEPENDS harness/runner/*.c)
add_executable(vulkan-runner ${runner_sources})
target_link_libraries(vulkan-runner PRIVATE Vulkan::Vulkan)
target_compile_options(vulkan-runner PRIVATE -fno-sanitize=all)
target_link_options(vulkan-runner PRIVATE -fno-sanitize=all)

add_executable(layer-client layer/client.c)
target_link_libraries(layer-client PRIVATE Vulkan::Vulkan Threads::Threads)
target_compile_options(layer-client PRIVATE -UNDEBUG -fno-sanitize=all)
target_link_options(layer-client PRIVATE -fno-sanitize=all)

if(TARGET spv-legalize-layer)
    add_executable(layer-mock-client layer/mock_client.c layer/mock_driver.c)
    target_link_libraries(layer-mock-client PRIVATE Vulkan::Headers SPIRV-Headers::SPIRV-Headers ${CMAKE_DL_LIBS})
    target_compile_options(layer-mock-client PRIVATE -UNDEBUG -Wno-unused-parameter)

    set(layer ${PROJECT_SOURCE_DIR}/layer)
    add_executable(unit-shader_cache layer/shader_cache.c ${layer}/shader_cache.c ${layer}/handles.c ${layer}/copies.c)
    target_include_directories(unit-shader_cache PRIVATE ${layer})
    target_link_libraries(unit-shader_cache PRIVATE Vulkan::Headers spv-legalize-platform)
    target_compile_options(unit-shader_cache PRIVATE -UNDEBUG)
    add_test(NAME unit/shader_cache COMMAND unit-shader_cache)
endif()

get_target_property(tool_sources spv-legalize SOURCES)
list(TRANSFORM tool_sources PREPEND ${PROJECT_SOURCE_DIR}/ REGEX "^tools/")
add_executable(spv-legalize-without-validator-tool ${tool_sources})
target_include_directories(spv-legalize-without-validator-tool PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(spv-legalize-without-validator-tool PRIVATE spv-legalize-without-validator)
spv_legalize_make_program(spv-legalize-without-validator-tool)

add_internal_program(operand-kinds corpus/operand_kinds.c)
add_executable(specializer harness/specializer.c)
target_link_libraries(specializer PRIVATE spv-legalize::library)
add_executable(usage ${PROJECT_SOURCE_DIR}/bench/usage.c)

# Makes a test of each folder, at any depth, that holds a file matching `pattern`: the command, then that folder.
# Most of their time would go to LLVM's optimizer within lavapipe, so GALLIVM_PERF turns that off.
function(add_folder_tests pattern)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${pattern})
    list(TRANSFORM files REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
    list(REMOVE_DUPLICATES folders)
    list(REMOVE_ITEM folders cross) # See cross/run.
    foreach(folder IN LISTS folders)
        add_test(NAME ${folder} COMMAND ${ARGN} test/${folder} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
        set_tests_properties(${folder} PROPERTIES SKIP_RETURN_CODE 77
            ENVIRONMENT "SPV_LEGALIZE_BUILD=${PROJECT_BINARY_DIR};OPENBLAS_NUM_THREADS=1;GALLIVM_PERF=nopt")
    endforeach()
endfunction()

add_folder_tests(spv/*.spvasm ${TEST_LIT} --verbose --workers=1)
add_folder_tests(test_*.py ${TEST_PYTHON} -m pytest)

# The longest start first, so that no core waits at the end.
set_tests_properties(package layer lower/coopvec lower/webgpu lower/generic opt pointer PROPERTIES COST 100)
