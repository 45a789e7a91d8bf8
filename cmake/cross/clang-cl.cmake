# The nearest to MSVC that Debian has: clang-cl, with MinGW's headers in place of Microsoft's. It cannot link.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER clang-cl-14)
set(CMAKE_RC_COMPILER llvm-rc-14)
find_program(CMAKE_AR llvm-lib-14 REQUIRED)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

string(JOIN " " CMAKE_C_FLAGS_INIT
    "/imsvc /usr/x86_64-w64-mingw32/include" "/FI\"${CMAKE_CURRENT_LIST_DIR}/clang-cl.h\""
    # What Clang takes, but MSVC refuses.
    -Wpedantic -Wgnu -Wvla -Wpointer-arith)
