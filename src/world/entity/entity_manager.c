#include "world/entity/entity_manager.h"

#include "base/error.h"

/* Records are written this many at a time, so that unused room in the table is never touched. */
#define PREPARE_STEP (FR_STRESS ? 4U : 256U)

static void release_tables(fr_memory *memory, fr_slot_tables *tables) {
    fr_release(memory, tables->records, tables->capacity * sizeof *tables->records);
    fr_release(memory, tables->free_slots, tables->capacity * sizeof *tables->free_slots);
    *tables = (fr_slot_tables){0};
}

void fr_entities_init(fr_entity_manager *entities, fr_env *env, uint32_t max_alive) {
    entities->env = env;
    entities->cache.memory.allocator = env->memory.allocator;
    entities->max_alive = max_alive;
    fr_mutex_init(&entities->growth_lock);
}

void fr_entities_destroy(fr_entity_manager *entities) {
    release_tables(&entities->env->memory, &entities->tables);
    release_tables(&entities->env->memory, &entities->larger);
    FR_RELEASE_ARRAY(&entities->env->memory, &entities->dying);
    FR_RELEASE_ARRAY(&entities->env->memory, &entities->place_hints);
    FR_RELEASE_ARRAY(&entities->env->memory, &entities->freed.copied);
    FR_RELEASE_ARRAY(&entities->env->memory, &entities->first_away);
    fr_away_parts_release(&entities->away, &entities->env->memory);
    fr_piece_cache_release(&entities->cache);
    fr_mutex_destroy(&entities->growth_lock);
}

size_t fr_entities_bytes(const fr_entity_manager *entities) {
    return ((size_t)entities->tables.capacity + entities->larger.capacity) *
               (sizeof(fr_record) + sizeof(uint32_t)) +
           FR_ARRAY_BYTES(&entities->place_hints) + FR_ARRAY_BYTES(&entities->freed.copied) +
           FR_ARRAY_BYTES(&entities->first_away) + fr_away_parts_bytes(&entities->away);
}

static fr_result raise_absent(const fr_entity_manager *entities, fr_entity entity,
                              const char *advice) {
    if (entity == FR_NO_ENTITY) {
        return fr_raise(FR_ERROR_STALE,
                        "the handle is FR_NO_ENTITY, which is not alive; look for a find or a "
                        "create that failed, or a field that was never set%s",
                        advice);
    }
    return fr_raise(FR_ERROR_STALE, "entity %u (generation %u) is %s%s", fr_index_of(entity),
                    (uint32_t)(entity >> 32),
                    fr_is_away(entities, entity) ? "away; stream its part in first"
                                                 : "not alive; ask fr_entity_alive first",
                    advice);
}

fr_result fr_entity_absent(const fr_entity_manager *entities, fr_entity entity) {
    return raise_absent(entities, entity, "");
}

fr_result fr_subject_absent(const fr_entity_manager *entities, fr_entity entity) {
    return raise_absent(entities, entity,
                        ", or pass fr_entity_if_alive(entity) to drop the change");
}

static fr_result too_many(const fr_entity_manager *entities, size_t wanted) {
    return fr_raise(FR_ERROR_LIMIT,
                    "no room for %zu more entities under max_entities = %u; raise it, or destroy "
                    "some",
                    wanted, entities->max_alive);
}

static FR_NOINLINE bool allocate_larger(fr_entity_manager *entities, size_t slots) {
    fr_mutex_lock(&entities->growth_lock);
    bool promised = slots <= atomic_load_explicit(&entities->promised, memory_order_relaxed);
    if (!promised) {
        fr_slot_tables made = {.capacity = 1U << fr_log2_ceil(fr_max(slots, PREPARE_STEP))};
        made.records =
            fr_allocate(&entities->env->memory,
                        fr_bounded_product(made.capacity, sizeof *made.records), FR_CACHE_LINE);
        made.free_slots = made.records != NULL
                              ? fr_allocate(&entities->env->memory,
                                            made.capacity * sizeof *made.free_slots, FR_CACHE_LINE)
                              : NULL;
        promised = made.free_slots != NULL;
        release_tables(&entities->env->memory, promised ? &entities->larger : &made);
        if (promised) {
            entities->larger = made;
            atomic_store_explicit(&entities->promised, made.capacity, memory_order_relaxed);
        }
    }
    fr_mutex_unlock(&entities->growth_lock);
    return promised;
}

/* Makes sure that the tables can come to hold that many slots without a failure. */
static bool promise(fr_entity_manager *entities, size_t slots) {
    return slots <= atomic_load_explicit(&entities->promised, memory_order_relaxed) ||
           allocate_larger(entities, slots);
}

static bool claim_free_slot(fr_entity_manager *entities, uint32_t *index) {
    uint64_t place = fr_entities_free_begin(entities);
    while (place != entities->free_end) {
        if (atomic_compare_exchange_weak_explicit(&entities->free_begin, &place, place + 1,
                                                  memory_order_relaxed, memory_order_relaxed)) {
            *index = *fr_free_slot_at(entities, place);
            fr_entities_fetch_free(entities, place);
            return true;
        }
    }
    return false;
}

fr_result fr_entities_claim(fr_entity_manager *entities, fr_entity *entity) {
    uint32_t index = 0;
    if (!claim_free_slot(entities, &index)) {
        index = fr_entities_used(entities);
        do {
            if (index >= fr_entities_slot_limit(entities)) {
                return too_many(entities, 1);
            }
            if (!promise(entities, (size_t)index + 1)) {
                return fr_no_memory();
            }
        } while (!atomic_compare_exchange_weak_explicit(
            &entities->used, &index, index + 1, memory_order_relaxed, memory_order_relaxed));
    }
    *entity = (fr_entity)1 << 32 | index;
    if (index < entities->prepared) {
        *entity = fr_entity_at(entities, index);
        fr_record_set(entities, *entity, FR_SLOT_PENDING);
    }
    return FR_OK;
}

/* The larger table's records are needed only if the present ones cannot be resized. */
static void move_to_larger(fr_entity_manager *entities) {
    fr_slot_tables *from = &entities->tables;
    fr_slot_tables to = entities->larger;
    fr_record *resized =
        fr_try_resize(&entities->env->memory, from->records, from->capacity * sizeof *resized,
                      to.capacity * sizeof *resized);
    if (resized != NULL) {
        fr_release(&entities->env->memory, to.records, to.capacity * sizeof *resized);
        to.records = resized;
        from->records = NULL;
    } else if (entities->prepared > 0) {
        memcpy(to.records, from->records, entities->prepared * sizeof *to.records);
    }
    /* Observers of a destroy may have claimed slots that it has yet to follow up. */
    const uint64_t begin = fr_entities_free_begin(entities);
    const bool claimed = entities->freed.destroys > 0 && entities->freed.first < begin;
    for (uint64_t at = claimed ? entities->freed.first : begin; at < entities->free_end; at++) {
        to.free_slots[at & (to.capacity - 1)] = from->free_slots[at & (from->capacity - 1)];
    }
    release_tables(&entities->env->memory, &entities->tables);
    entities->tables = to;
    entities->larger = (fr_slot_tables){0};
    fr_end_lookups(entities->env);
}

/* That many were promised. */
static void prepare(fr_entity_manager *entities, size_t slots) {
    if (slots <= entities->prepared) {
        return;
    }
    if (entities->larger.capacity > 0) {
        move_to_larger(entities);
    }
    const uint32_t end = (uint32_t)fr_align_up(slots, PREPARE_STEP);
    const uint32_t used = fr_entities_used(entities);
    const uint64_t fresh = fr_record_word_of((fr_entity)1 << 32, FR_SLOT_FREE);
    fr_record *records = entities->tables.records;
    for (size_t i = entities->prepared; i < end; i++) {
        memcpy(&records[i], &fresh, sizeof fresh);
    }
    for (size_t i = entities->prepared; i < used; i++) {
        fr_record_set(entities, (fr_entity)1 << 32 | i, FR_SLOT_PENDING);
    }
    entities->prepared = end;
}

void fr_entities_catch_up(fr_entity_manager *entities) {
    prepare(entities, fr_entities_used(entities));
}

fr_result fr_entities_reserve_slots(fr_entity_manager *entities, size_t slots) {
    if (!promise(entities, slots)) {
        return fr_no_memory();
    }
    prepare(entities, fr_max(slots, fr_entities_used(entities)));
    return FR_OK;
}

fr_result fr_entities_reserve(fr_entity_manager *entities, size_t count) {
    const size_t fresh = count - fr_min(count, fr_entities_free_count(entities));
    const size_t used = fr_entities_used(entities);
    if (fresh > 0 && (fresh > FR_MAX_ENTITIES || used + fresh > fr_entities_slot_limit(entities))) {
        return too_many(entities, count);
    }
    return fr_entities_reserve_slots(entities, used + fresh);
}

void fr_entities_peek_many(const fr_entity_manager *entities, size_t skipped, fr_entity *handles,
                           size_t count) {
    const size_t free_count = fr_entities_free_count(entities);
    const size_t reused = fr_min(count, free_count - fr_min(skipped, free_count));
    const uint64_t ahead = fr_entities_free_begin(entities) + skipped + FR_RECORDS_AHEAD;
    for (size_t i = 0; i < reused; i++) {
        if (i + FR_RECORDS_AHEAD < reused) {
            fr_prefetch_record_to_write(entities, *fr_free_slot_at(entities, ahead + i));
        }
        handles[i] = fr_entities_peek(entities, skipped + i);
    }
    const fr_entity first_fresh = reused < count ? fr_entities_peek(entities, skipped + reused) : 0;
    for (size_t i = reused; i < count; i++) {
        handles[i] = first_fresh + (i - reused);
    }
}

static void drop_spent_pieces(fr_entity_manager *entities) {
    fr_piece_cache *cache = &entities->cache;
    fr_pieces_keep(&cache->pieces, &cache->memory,
                   fr_entities_free_begin(entities) / FR_PIECE_SLOTS, UINT64_MAX, cache);
}

bool fr_entities_cut_pieces(fr_entity_manager *entities) {
    fr_piece_cache *cache = &entities->cache;
    drop_spent_pieces(entities);
    const uint64_t begin = fr_entities_free_begin(entities);
    const size_t free_count = fr_entities_free_count(entities);
    /* A short list is cheaper to copy than to share. */
    const uint64_t end = free_count >= FR_PIECE_SLOTS ? entities->free_end / FR_PIECE_SLOTS : 0;
    if (cache->pieces.end < end &&
        !fr_pieces_reserve(&cache->pieces, &cache->memory, (size_t)(end - cache->pieces.begin))) {
        return false;
    }
    while (cache->pieces.end < end) {
        const uint64_t first = fr_max64(cache->pieces.end * FR_PIECE_SLOTS, begin);
        fr_free_piece *piece = fr_pieces_append(cache);
        if (piece == NULL) {
            return false;
        }
        fr_entities_peek_many(entities, (size_t)(first - begin),
                              piece->handles + first % FR_PIECE_SLOTS,
                              FR_PIECE_SLOTS - first % FR_PIECE_SLOTS);
    }
    return true;
}

static void trim_away(fr_entity_manager *entities) {
    while (entities->first_away.count > 0 &&
           !fr_slot_is_away(entities, entities->first_away.count - 1)) {
        entities->first_away.count--;
    }
    FR_SHRINK(&entities->env->memory, &entities->first_away);
    FR_SHRINK(&entities->env->memory, &entities->away.all);
    fr_away_parts_cancel(&entities->away, &entities->env->memory);
}

void fr_entities_trim(fr_entity_manager *entities) {
    trim_away(entities);
    drop_spent_pieces(entities);
    fr_piece_cache_trim(&entities->cache);
    FR_RELEASE_ARRAY(&entities->env->memory, &entities->place_hints);
    FR_RELEASE_ARRAY(&entities->env->memory, &entities->freed.copied);
    while (entities->dying.count > 0 && !entities->dying.items[entities->dying.count - 1]) {
        entities->dying.count--;
    }
    FR_SHRINK(&entities->env->memory, &entities->dying);
}

void fr_entities_shrink(fr_entity_manager *entities) {
    trim_away(entities);
    const size_t wanted = fr_max(fr_entities_used(entities), PREPARE_STEP);
    if (wanted > entities->tables.capacity / 2) {
        return;
    }
    const uint32_t promised = atomic_exchange(&entities->promised, 0);
    if (allocate_larger(entities, wanted)) {
        entities->prepared = (uint32_t)fr_min(entities->prepared, entities->larger.capacity);
        move_to_larger(entities);
    } else {
        atomic_store(&entities->promised, promised);
    }
}
