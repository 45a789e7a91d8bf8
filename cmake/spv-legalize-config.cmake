include(${CMAKE_CURRENT_LIST_DIR}/spv-legalize-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/SpvLegalize.cmake)
