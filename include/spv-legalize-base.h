/* What the headers of spv-legalize share. Include spv-legalize.h. */
#ifndef SPV_LEGALIZE_BASE_H
#define SPV_LEGALIZE_BASE_H

/* On Windows the same declarations serve the DLL and the static library. */
#ifndef SPVL_API
#if defined(__GNUC__) && !defined(_WIN32)
#define SPVL_API __attribute__((visibility("default")))
#else
#define SPVL_API
#endif
#endif

/* Later versions may add errors: take any value but SPVL_OK as a failure. */
typedef enum spvl_status {
    SPVL_OK = 0,
    SPVL_ERROR_ARGUMENT = 1,      /* An option or an argument of the call is wrong. */
    SPVL_ERROR_MALFORMED = 2,     /* The input is not a well-formed module. */
    SPVL_ERROR_ILLEGAL = 3,       /* It is well formed, but has no legal form under these options. */
    SPVL_ERROR_LIMIT = 4,         /* It is past a stated limit. */
    SPVL_ERROR_OUT_OF_MEMORY = 5, /* The system refused an allocation. Nothing has leaked. */
    SPVL_ERROR_INTERNAL = 6,      /* A valid input gave an invalid output: a bug in spv-legalize. */
    SPVL_ERROR_TOO_SMALL = 7,     /* The destination has too little room. Nothing was written. */
} spvl_status;

#endif
