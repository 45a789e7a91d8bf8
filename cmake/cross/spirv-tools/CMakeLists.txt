# For scripts/cross: builds and installs, as a CMake package, the one library of SPIRV-Tools that we link.
# SOURCES is a folder with the sources of SPIRV-Tools and SPIRV-Headers.
cmake_minimum_required(VERSION 3.22)
project(spirv-tools-core LANGUAGES C CXX)

set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(SPIRV-Headers_SOURCE_DIR ${SOURCES}/spirv-headers)
set(SPIRV_SKIP_EXECUTABLES ON CACHE BOOL "")
set(SPIRV_WERROR OFF CACHE BOOL "")
set(SKIP_SPIRV_TOOLS_INSTALL ON CACHE BOOL "")
add_subdirectory(${SOURCES}/spirv-tools spirv-tools EXCLUDE_FROM_ALL)

# Most of the time of compiling each file alone would go to the same headers.
set_target_properties(SPIRV-Tools-static PROPERTIES EXCLUDE_FROM_ALL OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set(with_clashing_names ext_inst.cpp opcode.cpp operand.cpp print.cpp spirv_reducer_options.cpp
                        val/validate_ray_tracing_reorder.cpp)
list(TRANSFORM with_clashing_names PREPEND ${SOURCES}/spirv-tools/source/)
set_source_files_properties(${with_clashing_names} TARGET_DIRECTORY SPIRV-Tools-static
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

install(TARGETS SPIRV-Tools-static EXPORT SPIRV-Tools ARCHIVE DESTINATION lib)
install(EXPORT SPIRV-Tools FILE SPIRV-ToolsConfig.cmake DESTINATION lib/cmake/SPIRV-Tools)
install(FILES ${SOURCES}/spirv-tools/include/spirv-tools/libspirv.h DESTINATION include/spirv-tools)
