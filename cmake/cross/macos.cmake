# macOS on Apple silicon, with Zig's Clang and linker, which come with the system's headers.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_SYSTEM_VERSION 22) # macOS 13
set(CMAKE_C_COMPILER zig cc --target=aarch64-macos.13.0)
set(CMAKE_CXX_COMPILER zig c++ --target=aarch64-macos.13.0)
# Zig alone turns these on by default.
set(CMAKE_C_FLAGS_INIT "-g0 -fno-sanitize=undefined")
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})

find_program(CMAKE_AR llvm-ar-14 REQUIRED)
find_program(CMAKE_RANLIB llvm-ranlib-14 REQUIRED)
find_program(CMAKE_STRIP llvm-strip-14 REQUIRED)
find_program(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool-14 REQUIRED)
