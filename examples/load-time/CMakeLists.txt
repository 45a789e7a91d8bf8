# Point CMAKE_PREFIX_PATH at an installed spv-legalize, build, and run: ./load-time square.spv
cmake_minimum_required(VERSION 3.22)
project(load-time C)

find_package(spv-legalize REQUIRED)
find_package(Vulkan 1.4.307 REQUIRED)
find_program(GLSLANG glslang REQUIRED)

add_custom_command(OUTPUT square.spv
    COMMAND ${GLSLANG} --quiet --target-env vulkan1.3 ${PROJECT_SOURCE_DIR}/square.comp -o square.spv
    DEPENDS square.comp
    VERBATIM)

add_executable(load-time main.c square.spv)
target_link_libraries(load-time PRIVATE spv-legalize::library Vulkan::Vulkan)
