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

/* For the entry point of a shared library. On Windows its list of exports is enough. */
#if defined(__GNUC__) && !defined(_WIN32)
#define EXPORTED __attribute__((visibility("default")))
#else
#define EXPORTED
#endif

#ifdef _MSC_VER
#define IS_LITTLE_ENDIAN 1
#else
#define IS_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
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
