# fuzz/run builds the libFuzzer targets. test/tools uses the two other programs, which every test build has.
option(SPV_LEGALIZE_FUZZ "Build the libFuzzer targets, which need clang" OFF)

add_compile_definitions(_XOPEN_SOURCE=700)

add_library(fuzz-mutator OBJECT mutate.c)
target_link_libraries(fuzz-mutator PUBLIC spv-legalize-internal)

add_executable(damage damage.c ${PROJECT_SOURCE_DIR}/tools/common/files.c)
target_include_directories(damage PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(damage PRIVATE fuzz-mutator spv-legalize-platform)

add_executable(out-of-memory out_of_memory.c ${PROJECT_SOURCE_DIR}/tools/common/files.c)
target_include_directories(out-of-memory PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(out-of-memory PRIVATE spv-legalize::library spv-legalize-platform)
target_link_options(out-of-memory PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)

# Without libFuzzer they are only compiled, so that they cannot rot.
function(add_fuzzer name source)
    if(SPV_LEGALIZE_FUZZ)
        add_executable(fuzz-${name} ${source} target.c)
        target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(fuzz-${name} OBJECT ${source} target.c)
    endif()
    target_compile_definitions(fuzz-${name} PRIVATE ${ARGN})
    target_link_libraries(fuzz-${name} PRIVATE fuzz-mutator)
endfunction()

add_fuzzer(reader reader.c)
add_fuzzer(pipeline pipeline.c OPTIMIZE=0)
add_fuzzer(optimizer pipeline.c OPTIMIZE=1)
add_fuzzer(matrix matrix.c)
