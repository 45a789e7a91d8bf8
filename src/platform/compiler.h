/* What differs between compilers. All other code is ISO C11, less the optional parts that MSVC lacks. */
#pragma once

/* Has the compiler check a function's arguments against its format. Positions count from 1, and
 * `first_value` is 0 for a va_list. */
#if defined(__MINGW32__)
#include <stdio.h>
#define PRINTF_LIKE(text, first_value) __attribute__((format(__MINGW_PRINTF_FORMAT, text, first_value)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(text, first_value) __attribute__((format(printf, text, first_value)))
#else
#define PRINTF_LIKE(text, first_value)
#endif

#if defined(__SANITIZE_ADDRESS__)
#define HAS_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ADDRESS_SANITIZER 1
#endif
#endif

#ifdef HAS_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#else
#define HAS_ADDRESS_SANITIZER 0
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif
