#include "world/entity/away_parts.h"

#include <string.h>

#define MEMBER_BYTES (sizeof(fr_entity) + sizeof(uint32_t)) /* with its birth */

static uint64_t next_part_serial(void) {
    static _Atomic uint64_t serials;
    return atomic_fetch_add_explicit(&serials, 1, memory_order_relaxed) + 1;
}

static size_t away_part_bytes(size_t count) {
    return sizeof(fr_away_part) + count * MEMBER_BYTES;
}

fr_away_part *fr_away_part_new(fr_memory *memory, uint64_t id, size_t count) {
    fr_away_part *part = fr_allocate(memory, away_part_bytes(count), _Alignof(fr_away_part));
    if (part != NULL) {
        part->serial = next_part_serial();
        part->id = id;
        part->born_in = 0;
        part->count = count;
    }
    return part;
}

void fr_away_part_delete(fr_memory *memory, fr_away_part *part) {
    fr_release(memory, part, part != NULL ? away_part_bytes(part->count) : 0);
}

size_t fr_away_parts_place(const fr_away_parts *parts, uint32_t first) {
    size_t place = 0;
    FR_BISECT(place, parts->all.count, (uint32_t)parts->all.items[place]->entities[0] < first);
    return place;
}

bool fr_away_parts_have(const fr_away_parts *parts, const fr_away_part *part, size_t *place) {
    fr_away_part *const *all = parts->all.items;
    while (*place < parts->all.count &&
           (uint32_t)all[*place]->entities[0] < (uint32_t)part->entities[0]) {
        ++*place;
    }
    return *place < parts->all.count && all[*place]->serial == part->serial;
}

void fr_away_parts_add(fr_away_parts *parts, fr_away_part *part) {
    const size_t place = fr_away_parts_place(parts, (uint32_t)part->entities[0]);
    FR_INSERT(&parts->all, place, part);
    parts->entity_count += part->count;
    parts->serial = next_part_serial();
}

void fr_away_parts_delete(fr_away_parts *parts, fr_memory *memory, size_t place) {
    parts->entity_count -= parts->all.items[place]->count;
    parts->serial = next_part_serial();
    fr_away_part_delete(memory, parts->all.items[place]);
    FR_ERASE(&parts->all, place);
}

/* ---- Assigning ---- */

bool fr_away_parts_plan(fr_away_parts *to, fr_memory *memory, const fr_away_parts *from) {
    for (size_t i = 0, place = 0; to->serial != from->serial && i < from->all.count; i++) {
        const fr_away_part *part = from->all.items[i];
        if (fr_away_parts_have(to, part, &place)) {
            continue;
        }
        fr_away_part *copy = FR_RESERVE(memory, &to->planned, to->planned.count + 1)
                                 ? fr_away_part_new(memory, part->id, part->count)
                                 : NULL;
        if (copy == NULL) {
            return false;
        }
        to->planned.items[to->planned.count++] = memcpy(copy, part, away_part_bytes(part->count));
    }
    return FR_RESERVE(memory, &to->all, from->all.count);
}

void fr_away_parts_assign(fr_away_parts *to, fr_memory *memory, const fr_away_parts *from) {
    if (to->serial == from->serial) {
        return;
    }
    size_t kept = 0;
    for (size_t i = 0, place = 0; i < to->all.count; i++) {
        if (fr_away_parts_have(from, to->all.items[i], &place)) {
            to->all.items[kept++] = to->all.items[i];
        } else {
            fr_away_part_delete(memory, to->all.items[i]);
        }
    }
    for (size_t i = from->all.count; to->planned.count > 0; i--) {
        const bool is_new =
            to->planned.items[to->planned.count - 1]->serial == from->all.items[i - 1]->serial;
        to->all.items[i - 1] =
            is_new ? to->planned.items[--to->planned.count] : to->all.items[--kept];
    }
    to->all.count = from->all.count;
    to->entity_count = from->entity_count;
    to->serial = from->serial;
}

void fr_away_parts_cancel(fr_away_parts *to, fr_memory *memory) {
    for (size_t i = 0; i < to->planned.count; i++) {
        fr_away_part_delete(memory, to->planned.items[i]);
    }
    FR_RELEASE_ARRAY(memory, &to->planned);
}

/* ---- Memory ---- */

size_t fr_away_parts_bytes(const fr_away_parts *parts) {
    return FR_ARRAY_BYTES(&parts->all) + FR_ARRAY_BYTES(&parts->planned) +
           parts->all.count * sizeof(fr_away_part) + parts->entity_count * MEMBER_BYTES;
}

void fr_away_parts_release(fr_away_parts *parts, fr_memory *memory) {
    fr_away_parts_cancel(parts, memory);
    for (size_t i = 0; i < parts->all.count; i++) {
        fr_away_part_delete(memory, parts->all.items[i]);
    }
    FR_RELEASE_ARRAY(memory, &parts->all);
}
