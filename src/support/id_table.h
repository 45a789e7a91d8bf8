/* From an id to a number, 0 at first. Clearing takes constant time, so each function can start afresh. */
#pragma once

#include "support/pool.h"
#include <stdint.h>

typedef struct {
    struct id_slot {
        uint32_t stamp, value;
    } * slots;
    uint32_t capacity, stamp;
} id_table;

static inline uint32_t id_table_get(const id_table *t, uint32_t id)
{
    return id < t->capacity && t->slots[id].stamp == t->stamp ? t->slots[id].value : 0;
}

void id_table_put(pool *p, id_table *t, uint32_t id, uint32_t value);

static inline void id_table_clear(id_table *t)
{
    t->stamp++;
}
