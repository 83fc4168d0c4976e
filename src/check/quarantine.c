#include "check/quarantine.h"

#include "base/os_sanitizer.h"
#include "check/findings.h"
#include "world/storage/rows.h"

#define MOST_LEFT_CHUNKS ((size_t)(FR_STRESS ? 64 : 512))
#define MOST_LEFT_BYTES ((size_t)32 << 20)
/* Chunks up to this size always move. Larger ones share a budget, to which each change adds it. */
#define SMALL_CHUNK_BYTES ((size_t)16 << 10)
#define MOVING_BUDGET ((size_t)16 << 20)
/* What a search of the latest chunks covers. */
#define LATEST_CHUNKS 16U
#define LATEST_BYTES ((size_t)64 << 10)

/* Signalling NaNs, as floats and as a double, so that even `x += 1` leaves a trace. As pointers
 * they are invalid, and as handles dead. */
#define POISON_OF_FLOATS 0xffa5deadffa5deadU
#define POISON_OF_DOUBLES 0xfff5deadffa5deadU

static uint64_t poison_of(const fr_component *component) {
    return component != NULL && component->type->alignment >= 8 ? POISON_OF_DOUBLES
                                                                : POISON_OF_FLOATS;
}

void fr_poison_fill(char *memory, size_t bytes, const fr_component *component) {
    const uint64_t poison = poison_of(component);
    memcpy(memory, &poison, fr_min(bytes, sizeof poison));
    for (size_t filled = sizeof poison; filled < bytes; filled *= 2) {
        memcpy(memory + filled, memory, fr_min(filled, bytes - filled));
    }
}

bool fr_poison_is_whole(const char *memory, size_t bytes, const fr_component *component) {
    const uint64_t poison = poison_of(component);
    const size_t head = fr_min(bytes, sizeof poison);
    return memcmp(memory, &poison, head) == 0 && memcmp(memory, memory + head, bytes - head) == 0;
}

/* NULL unless a pointer was lent into it. */
static fr_lent_chunk *find_lent(const fr_checker *checker, const char *chunk) {
    fr_lent_chunk *lent =
        (fr_lent_chunk *)fr_map_first(&checker->lent, fr_mix(0, (uintptr_t)chunk));
    while (lent != NULL && lent->memory != chunk) {
        lent = (fr_lent_chunk *)fr_map_next(&lent->node);
    }
    return lent;
}

/* Under the lock. NULL if there is no memory. */
static fr_lent_range *range_for(fr_checker *checker, const fr_loan *loan, const char *chunk) {
    fr_memory *memory = &checker->env->memory;
    fr_lent_chunk *lent = find_lent(checker, chunk);
    if (lent == NULL) {
        lent = FR_NEW(memory, fr_lent_chunk);
        if (lent == NULL) {
            return NULL;
        }
        const fr_block *block = fr_block_at(&checker->components->blocks,
                                            fr_location_of(checker->world->entities, loan->entity));
        *lent = (fr_lent_chunk){.memory = chunk, .entity = loan->entity};
        lent->location =
            fr_location_at(block->archetype, block->first_position - block->first_index);
        fr_map_insert(&checker->lent, memory, &lent->node, fr_mix(0, (uintptr_t)chunk));
    }
    fr_lent_range *range = lent->ranges;
    while (range != NULL &&
           (range->component != loan->component || range->author != loan->author)) {
        range = range->next;
    }
    if (range == NULL && (range = FR_NEW(memory, fr_lent_range)) != NULL) {
        *range = (fr_lent_range){lent->ranges, loan->component, loan->author, .begin = SIZE_MAX};
        lent->ranges = range;
    }
    return range;
}

void fr_quarantine_note_loan(fr_checker *checker, const fr_loan *loan) {
    if (loan->entity == FR_NO_ENTITY || loan->component->sparse) {
        return;
    }
    const uint32_t location = fr_location_of(checker->world->entities, loan->entity);
    const char *chunk = fr_row_of(checker->components, location).chunk;
    const size_t begin = (size_t)(loan->values - chunk);
    fr_mutex_lock(&checker->lock);
    fr_lent_range *range = range_for(checker, loan, chunk);
    if (range != NULL) {
        range->begin = fr_min(range->begin, begin / 8 * 8);
        range->end =
            fr_max(range->end, fr_align_up(begin + loan->count * loan->component->size, 8));
        range->writes |= loan->writes;
    }
    fr_mutex_unlock(&checker->lock);
}

/* ---- Searching ---- */

/* Of the systems that were lent that byte, one that could write it; then the one that got least. */
static const fr_lent_range *likeliest_keeper(const fr_left_chunk *left, const fr_lent_range *best,
                                             size_t offset) {
    for (const fr_lent_range *range = left->ranges; range != NULL; range = range->next) {
        if (offset >= range->begin && offset < range->end &&
            (range->writes != best->writes ? range->writes
                                           : range->end - range->begin < best->end - best->begin)) {
            best = range;
        }
    }
    return best;
}

static void search_range(fr_checker *checker, const fr_left_chunk *left,
                         const fr_lent_range *range) {
    const size_t bytes = range->end - range->begin;
    char *start = left->memory + range->begin;
    fr_os_allow(start, bytes);
    if (!fr_poison_is_whole(start, bytes, range->component)) {
        size_t offset = range->begin;
        while (offset + 8 < range->end &&
               fr_poison_is_whole(left->memory + offset, 8, range->component)) {
            offset += 8;
        }
        const fr_type_entry *type = range->component->type;
        fr_finding_note(checker, FR_CHECK_KEPT_POINTER, type->id,
                        likeliest_keeper(left, range, offset)->author,
                        "a pointer to a %s was kept across a structural change, and then written "
                        "through; keep the entity, and get the pointer again",
                        type->name);
        fr_poison_fill(start, bytes, range->component);
    }
    fr_os_forbid(start, bytes);
}

/* Passes over the ranges that are longer than `*allowance`, and takes the others off it. */
static void search_chunk(fr_checker *checker, const fr_left_chunk *left, size_t *allowance) {
    for (const fr_lent_range *range = left->ranges; range != NULL; range = range->next) {
        if (range->end - range->begin <= *allowance) {
            *allowance -= range->end - range->begin;
            search_range(checker, left, range);
        }
    }
}

static void search_newest(fr_checker *checker, size_t chunks, size_t allowance) {
    for (size_t i = 1; i <= fr_min(chunks, checker->quarantine.count); i++) {
        search_chunk(checker, &checker->quarantine.items[checker->quarantine.count - i],
                     &allowance);
    }
}

void fr_quarantine_search_latest(fr_checker *checker) {
    search_newest(checker, LATEST_CHUNKS, LATEST_BYTES);
}

void fr_quarantine_search_all(fr_checker *checker) {
    search_newest(checker, SIZE_MAX, SIZE_MAX);
    checker->moved_bytes = 0;
}

/* ---- Moving ---- */

static void release_ranges(fr_checker *checker, fr_lent_range *list) {
    while (list != NULL) {
        fr_lent_range *range = list;
        list = list->next;
        fr_release(&checker->env->memory, range, sizeof(fr_lent_range));
    }
}

void fr_quarantine_forget_chunk(fr_checker *checker, const char *chunk) {
    fr_lent_chunk *lent = find_lent(checker, chunk);
    if (lent != NULL) {
        fr_map_remove(&checker->lent, &lent->node);
        release_ranges(checker, lent->ranges);
        fr_release(&checker->env->memory, lent, sizeof *lent);
    }
}

static void release_oldest_chunk(fr_checker *checker) {
    const fr_left_chunk left = checker->quarantine.items[0];
    FR_ERASE(&checker->quarantine, 0);
    search_chunk(checker, &left, &(size_t){SIZE_MAX});
    release_ranges(checker, left.ranges);
    fr_os_allow(left.memory, left.bytes);
    fr_rows_release_chunk(checker->components, left.memory, left.bytes);
    checker->quarantine_bytes -= left.bytes;
}

static bool points_into(const fr_arguments *arguments, const fr_left_chunk *chunk) {
    bool found = false;
    for (size_t i = 0; i < sizeof arguments->pointers / sizeof *arguments->pointers; i++) {
        found =
            found || (uintptr_t)arguments->pointers[i] - (uintptr_t)chunk->memory < chunk->bytes;
    }
    return found;
}

/* If it moves the chunk, it takes the ranges. */
static void move_lent_chunk(fr_checker *checker, fr_lent_chunk *lent, const fr_arguments *spared) {
    fr_component_manager *components = checker->components;
    const uint32_t location = fr_location_of(components->entities, lent->entity);
    const fr_block *block = fr_block_at(&components->blocks, location);
    const fr_left_chunk left = {block->chunk, block->archetype->chunk_bytes, lent->ranges};
    const size_t cost = left.bytes > SMALL_CHUNK_BYTES ? left.bytes : 0;
    if (left.memory != lent->memory || points_into(spared, &left) ||
        checker->moved_bytes + cost > MOVING_BUDGET ||
        !FR_RESERVE(&checker->env->memory, &checker->quarantine, checker->quarantine.count + 1) ||
        !fr_rows_move_chunk(components, block->archetype, block->first_position)) {
        return;
    }
    lent->ranges = NULL;
    fr_poison_fill(left.memory, left.bytes, NULL);
    for (const fr_lent_range *range = left.ranges; range != NULL; range = range->next) {
        fr_poison_fill(left.memory + range->begin, range->end - range->begin, range->component);
    }
    fr_os_forbid(left.memory, left.bytes);
    checker->moved_bytes += cost;
    checker->quarantine_bytes += left.bytes;
    checker->quarantine.items[checker->quarantine.count++] = left;
}

static bool has_lower_location(const fr_link *a, const fr_link *b) {
    return ((const fr_lent_chunk *)a)->location < ((const fr_lent_chunk *)b)->location;
}

/* The game sees the order of `move` hooks, which must not depend on addresses. */
static void end_lending(fr_checker *checker, bool moves, const fr_arguments *spared) {
    fr_memory *memory = &checker->env->memory;
    fr_link *all = NULL;
    for (fr_map_node *rest = fr_map_drain(&checker->lent, memory); rest != NULL;) {
        fr_lent_chunk *lent = (fr_lent_chunk *)rest;
        rest = rest->next;
        lent->link.next = all;
        all = &lent->link;
    }
    for (fr_link *rest = fr_list_sort(all, has_lower_location); rest != NULL;) {
        fr_lent_chunk *lent = (fr_lent_chunk *)rest;
        rest = rest->next;
        if (moves) {
            move_lent_chunk(checker, lent, spared);
        }
        release_ranges(checker, lent->ranges);
        fr_release(memory, lent, sizeof *lent);
    }
}

void fr_quarantine_move_lent(fr_checker *checker, const fr_arguments *spared) {
    checker->moved_bytes -= fr_min(checker->moved_bytes, SMALL_CHUNK_BYTES);
    while (checker->quarantine.count > MOST_LEFT_CHUNKS ||
           checker->quarantine_bytes > MOST_LEFT_BYTES) {
        release_oldest_chunk(checker);
    }
    if (checker->lent.count > 0) {
        end_lending(checker, !fr_findings_ignore(checker, FR_CHECK_KEPT_POINTER), spared);
    }
}

void fr_quarantine_trim(fr_checker *checker) {
    while (checker->quarantine.count > 0) {
        release_oldest_chunk(checker);
    }
    FR_RELEASE_ARRAY(&checker->env->memory, &checker->quarantine);
    end_lending(checker, false, NULL);
}
