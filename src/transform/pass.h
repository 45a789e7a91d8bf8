/* What a pass is, and what it is given. driver/passes.def lists them all. */
#pragma once

#include "spv-legalize.h"
#include "target/settings.h"

typedef struct pass pass;
typedef struct pass_context pass_context;

/* A flag of the command line, and an option of the C API, that belongs to one pass. */
typedef struct pass_option {
    spvl_info info; /* A `value` such as "a|b" lists all the choices, the default first. */
    /* For any other value: returns NULL if it will do, or else what is expected. */
    const char *(*check)(const char *value);
    enum {
        OPTION_CONFIGURES,    /* It does not select the pass. */
        OPTION_RUNS_IN_PLACE, /* The pass runs once, at its place in the table. */
        OPTION_RUNS_IN_ORDER, /* The pass runs for each use of the flag, in the order given. */
    } role;
    bool specializes; /* It puts values into the module, which the validator may refuse. */
} pass_option;

/* clang-format off */
#define PASS_OPTIONS(...) .options = (const pass_option *const[]){__VA_ARGS__, NULL}
/* clang-format on */

/* When a step of -O runs: see opt/optimize.c. */
typedef enum {
    PHASE_START = 1 << 0,
    PHASE_CALLS = 1 << 1,     /* On each function, callees first. */
    PHASE_BODY = 1 << 2,      /* On that function, until none of these changes it. */
    PHASE_SIGNATURE = 1 << 3, /* On that function, if all its callers are known. */
    PHASE_AFTER_WALK = 1 << 4,
    PHASE_FINISH = 1 << 5,
} step_phase;

struct pass {
    spvl_info info;
    enum {
        PASS_BY_DEFAULT, /* For a step, as part of -O. */
        PASS_ON_REQUEST, /* Where --passes, --enable or one of its own flags asks for it. */
        PASS_WITH_ANY,   /* With any other pass, or any other step, unless --skip has its own name. */
    } selection;
    enum {
        PASS_IN_PIPELINE,
        PASS_IF_MALFORMED, /* Only if the verifier refuses the input, which it then checks again. */
        PASS_ON_RETRY,     /* Only in a second attempt at a module that could not be made legal. */
    } occasion;
    const pass_option *const *options; /* Ends in NULL, as `members` does. */

    bool (*applies)(const pass_context *c); /* A quick test. NULL: always. */
    /* One of these three, unless it is a group. Failure is an error in the module's `diag`. */
    void (*run)(pass_context *c);
    void (*run_on_function)(pass_context *c, ir_function *function);
    bool (*rewrite)(ir_module *m, ir_inst *inst); /* See ir_rewrite_insts. */

    /* What the verifier refuses once the pass has run. */
    struct {
        const char *what;
        SpvOp ops[2];
        bool (*test)(pass_context *c, const ir_inst *inst); /* Of each instruction that is one of `ops`. */
    } forbids;
    /* Not once a profile has changed the module: it may remove what `test` makes exceptions for, such as
     * Volatile. */
    bool forbids_until_profile;
    bool forbids_with_true_classes; /* Not if logical-pointers, which corrects them, is skipped. */
    bool leaves_illegal_pointers; /* For logical-pointers to remove, so a valid module may become invalid. */

    const pass *const *members; /* Of a group or a profile. */
    const char *validated_as;   /* Makes a group a profile, which --target-env can name. */
    bool has_steps;             /* It runs the steps that follow it in the table. */
    unsigned phases;            /* Of a step. */
    bool needs_branches;        /* The step has no work in a function of one block. */
    bool cuts_edges;            /* The step may leave blocks unreachable. */
};

/* One entry of the plan, and what came of it. */
typedef struct pass_run {
    const pass *pass;
    /* The row of the report: the pass itself, or its group. If NULL, it is reported only if it changes
     * something. */
    const pass *row;
    const char *value; /* Of the OPTION_RUNS_IN_ORDER flag that asked for it. */
    VEC(struct pass_run) steps;
    bool is_watched;

    bool was_reached, has_run, changed;
    uint64_t rewrites;
    double seconds;
} pass_run;

/* What a PASS_ON_RETRY pass and the driver tell each other, over several attempts. */
typedef struct {
    arena *arena;
    bool keeps_all;  /* No unused resource may go in this attempt. */
    map kept;        /* Otherwise, those that may not. */
    u32_vec dropped; /* The resources that went in the last attempt. */
} retry_state;

struct pass_context {
    ir_module *m;
    const pass_settings *settings;
    pass_run *run;
    bool is_structured, has_debug_info;

    arena arena;   /* Lasts until the pass returns. */
    arena scratch; /* This and `marks` start empty, and last until pass_clear_scratch. */
    id_table marks;

    uint32_t clones;             /* So far: see transform/clone.h. */
    struct optimizer *optimizer; /* While the steps of -O run. */
    retry_state *retry;
    /* Called when a watched step has changed something. */
    void (*watch)(pass_context *c, const pass_run *step);
};

/* Runs a pass or a step, adds to its figures, and says whether it changed anything. `function` may be NULL.
 */
bool pass_execute(pass_context *c, pass_run *run, ir_function *function);
bool pass_has_step(const pass_context *c, const pass *step);

/* The last use of the option, or NULL. */
const given_option *pass_given(const pass_context *c, const pass_option *option);
/* The index of its value among its choices, which is 0 if it is not given. */
int pass_choice(const pass_context *c, const pass_option *option);
/* The same for any value; -1 if that is no choice. */
int option_choice(const pass_option *option, const char *value);
/* In a retry: whether this attempt does without the resource. */
bool pass_may_drop(pass_context *c, ir_id resource);

void pass_clear_scratch(pass_context *c);

static inline uint32_t pass_mark(const pass_context *c, ir_id id)
{
    return id_table_get(&c->marks, id);
}

static inline void pass_set_mark(pass_context *c, ir_id id, uint32_t value)
{
    id_table_put(c->m->pool, &c->marks, id, value);
}

/* For `applies`. */
bool has_logical_addressing(const pass_context *c);
bool is_kernel(const pass_context *c);
bool is_shader(const pass_context *c);
