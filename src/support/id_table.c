#include "support/id_table.h"

void id_table_put(pool *p, id_table *t, uint32_t id, uint32_t value)
{
    if (id >= t->capacity) {
        uint64_t capacity = (uint64_t)id + id / 2 + 64;
        capacity = capacity < UINT32_MAX ? capacity : UINT32_MAX;
        t->slots = pool_grow(p, t->slots, capacity, sizeof *t->slots);
        t->capacity = (uint32_t)capacity;
    }
    t->slots[id] = (struct id_slot){t->stamp, value};
}
