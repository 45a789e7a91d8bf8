# fuzz/run builds the libFuzzer targets. The mutator and `damage` are part of every test build.
option(SPV_LEGALIZE_FUZZ "Build the libFuzzer targets, which need clang" OFF)

add_library(fuzz-mutator OBJECT mutate.c)
target_include_directories(fuzz-mutator PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fuzz-mutator PUBLIC spv-legalize-static PRIVATE SPIRV-Headers::SPIRV-Headers)

add_executable(damage damage.c ${PROJECT_SOURCE_DIR}/tools/common/files.c)
target_include_directories(damage PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(damage PRIVATE fuzz-mutator)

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
