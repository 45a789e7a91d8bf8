/* Lets clang-cl read MinGW's headers, whose branches for a compiler other than GCC do not compile. */
#include <_mingw.h>

#undef __attribute__
#undef __MINGW_ATTRIB_NORETURN
#undef __MINGW_ATTRIB_DEPRECATED
#define __MINGW_ATTRIB_NORETURN __attribute__((noreturn))
#define __MINGW_ATTRIB_DEPRECATED
