#include "persist/snapshot/slots.h"

#include "world/entity/away.h"

static size_t bare_count(const fr_component_manager *components) {
    size_t count = components->entities->count;
    for (size_t id = 0; id < components->archetypes.count; id++) {
        const fr_archetype *archetype = components->archetypes.items[id];
        count -= archetype != NULL ? archetype->count : 0;
    }
    return count;
}

/* Whoever is last to hold a piece releases it, so all must have the same allocator. */
static bool can_share(const fr_memory *memory, const fr_entity_manager *entities) {
    const fr_allocator *a = &memory->allocator;
    const fr_allocator *b = &entities->env->memory.allocator;
    return a->allocate == b->allocate && a->release == b->release && a->context == b->context;
}

/* The place at which a free list that starts at `begin` goes past its pieces. */
static uint64_t end_of_pieces(const fr_free_pieces *pieces, uint64_t begin) {
    return pieces->begin < pieces->end ? pieces->end * FR_PIECE_SLOTS : begin;
}

static size_t count_in_pieces(const fr_free_pieces *pieces, uint64_t begin) {
    return (size_t)(end_of_pieces(pieces, begin) - begin);
}

/* ---- Reading ---- */

/* `shared` free slots are left to the pieces. */
static fr_result reserve(fr_slots *slots, fr_memory *memory, const fr_entity_manager *entities,
                         size_t bare, size_t shared) {
    const size_t dead = (size_t)fr_entities_free_count(entities) + entities->retired;
    if (entities->count + dead + entities->away.entity_count != fr_entities_used(entities)) {
        return fr_raise(FR_ERROR_STATE, "some creations are still recorded; run "
                                        "fr_registry_execute_tasks until it succeeds");
    }
    /* The part past the pieces comes and goes, so it gets its most at once. */
    const size_t unshared = fr_max(dead - shared, fr_min(dead, FR_PIECE_SLOTS));
    return FR_RESERVE(memory, &slots->bare, bare) && FR_RESERVE(memory, &slots->dead, unshared)
               ? FR_OK
               : fr_no_memory();
}

static bool is_bare(const fr_record *record) {
    return fr_record_location(record) == FR_SLOT_BARE;
}

static bool is_retired(const fr_record *record) {
    return fr_record_generation(record) == 0;
}

/* Lists the `count` slots that pass the test. The `known` that `list` had before are tried first,
 * so the records are searched only when there is a new one. */
static void find_slots(const fr_entity_manager *entities, bool (*test)(const fr_record *record),
                       fr_entity *list, size_t known, size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < known; i++) {
        const uint32_t index = fr_index_of(list[i]);
        if (index < fr_entities_used(entities) && test(fr_record_at(entities, index))) {
            list[found++] = fr_entity_at(entities, index);
        }
    }
    found = found == count ? count : 0;
    for (uint32_t index = 0; found < count; index++) {
        if (test(fr_record_at(entities, index))) {
            list[found++] = fr_entity_at(entities, index);
        }
    }
}

static void read_slots(fr_slots *slots, const fr_entity_manager *entities, size_t bare,
                       size_t shared) {
    find_slots(entities, is_bare, slots->bare.items, slots->bare.count, bare);
    slots->bare.count = bare;
    const uint32_t free_count = fr_entities_free_count(entities) - (uint32_t)shared;
    if (entities->retired > 0) {
        fr_entity *retired = slots->dead.items + free_count;
        const size_t known = fr_min(slots->dead.count - slots->free_count, entities->retired);
        memmove(retired, slots->dead.items + slots->free_count, known * sizeof *retired);
        find_slots(entities, is_retired, retired, known, entities->retired);
    }
    fr_entities_peek_many(entities, shared, slots->dead.items, free_count);
    slots->used = fr_entities_used(entities);
    slots->free_begin = fr_entities_free_begin(entities);
    slots->free_count = free_count;
    slots->dead.count = (size_t)free_count + entities->retired;
}

fr_result fr_slots_copy(fr_slots *slots, const fr_component_manager *components) {
    const size_t bare = bare_count(components);
    const fr_result reserved =
        reserve(slots, &components->env->memory, components->entities, bare, 0);
    if (reserved == FR_OK) {
        read_slots(slots, components->entities, bare, 0);
    }
    return reserved;
}

fr_result fr_slots_plan_take(fr_slots *slots, fr_memory *memory, fr_entity_manager *entities,
                             size_t bare) {
    if (!fr_away_parts_plan(&slots->away, memory, &entities->away)) {
        return fr_no_memory();
    }
    if (!can_share(memory, entities)) {
        return reserve(slots, memory, entities, bare, 0);
    }
    const fr_free_pieces *pieces = &entities->cache.pieces;
    return fr_entities_cut_pieces(entities) &&
                   fr_pieces_reserve(&slots->pieces, memory, (size_t)(pieces->end - pieces->begin))
               ? reserve(slots, memory, entities, bare,
                         count_in_pieces(pieces, fr_entities_free_begin(entities)))
               : fr_no_memory();
}

void fr_slots_take(fr_slots *slots, fr_memory *memory, fr_entity_manager *entities, size_t bare) {
    fr_away_parts_assign(&slots->away, memory, &entities->away);
    if (can_share(memory, entities)) {
        fr_pieces_assign(&slots->pieces, &entities->cache.pieces, &entities->cache);
    } else {
        fr_pieces_keep(&slots->pieces, memory, 0, 0, NULL);
    }
    read_slots(slots, entities, bare,
               count_in_pieces(&slots->pieces, fr_entities_free_begin(entities)));
}

/* ---- Writing ---- */

fr_result fr_slots_admit(const fr_slots *slots, fr_entity_manager *entities) {
    /* Free slots count, as creating an entity in one does not look at the limit. */
    const size_t usable = slots->used - slots->dead.count + slots->free_count;
    if (usable > entities->max_alive) {
        return fr_raise(FR_ERROR_LIMIT,
                        "that world has had %zu entities at once, but max_entities is %u; raise it",
                        usable, entities->max_alive);
    }
    return fr_entities_reserve_slots(entities, slots->used);
}

fr_result fr_slots_plan_restore(const fr_slots *slots, const fr_memory *memory,
                                fr_entity_manager *entities) {
    const fr_result admitted = fr_slots_admit(slots, entities);
    const size_t count =
        can_share(memory, entities) ? (size_t)(slots->pieces.end - slots->pieces.begin) : 0;
    return admitted != FR_OK ||
                   (fr_pieces_reserve(&entities->cache.pieces, &entities->cache.memory, count) &&
                    fr_away_plan_restore(entities, &slots->away))
               ? admitted
               : fr_no_memory();
}

static void set_free(const fr_entity_manager *entities, uint64_t place, fr_entity entity) {
    fr_record_set(entities, entity, FR_SLOT_FREE);
    *fr_free_slot_at(entities, place) = fr_index_of(entity);
}

static fr_entity handle_in_pieces(const fr_slots *slots, uint64_t place) {
    return (*fr_piece_at(&slots->pieces, place / FR_PIECE_SLOTS))->handles[place % FR_PIECE_SLOTS];
}

bool fr_slots_have_unused(const fr_slots *slots) {
    bool found = false;
    for (uint64_t place = slots->free_begin;
         !found && place < end_of_pieces(&slots->pieces, slots->free_begin); place++) {
        found = handle_in_pieces(slots, place) >> 32 == 1;
    }
    for (uint32_t i = 0; !found && i < slots->free_count; i++) {
        found = slots->dead.items[i] >> 32 == 1;
    }
    return found;
}

static void write_pieces(const fr_slots *slots, const fr_entity_manager *entities, uint64_t begin,
                         uint64_t end) {
    for (uint64_t place = begin; place < end; place++) {
        set_free(entities, place, handle_in_pieces(slots, place));
    }
}

/* Some places of the free list. */
typedef struct places {
    uint64_t begin;
    uint64_t end;
} places;

/* The slots of shared pieces are as they were, unless they have left the list since. */
static places unchanged_places(const fr_slots *slots, const fr_entity_manager *entities) {
    const uint64_t end =
        fr_max64(fr_pieces_shared_end(&slots->pieces, &entities->cache.pieces) * FR_PIECE_SLOTS,
                 slots->free_begin);
    return (places){fr_min64(fr_entities_free_begin(entities), end), end};
}

void fr_slots_each_vacancy(const fr_slots *slots, const fr_entity_manager *entities,
                           void (*visit)(void *context, uint32_t index), void *context) {
    const places same = unchanged_places(slots, entities);
    for (uint64_t place = slots->free_begin; place < same.begin; place++) {
        visit(context, fr_index_of(handle_in_pieces(slots, place)));
    }
    for (uint64_t place = same.end; place < end_of_pieces(&slots->pieces, slots->free_begin);
         place++) {
        visit(context, fr_index_of(handle_in_pieces(slots, place)));
    }
    for (size_t i = 0; i < slots->dead.count; i++) {
        visit(context, fr_index_of(slots->dead.items[i]));
    }
    for (uint32_t index = slots->used; index < fr_entities_used(entities); index++) {
        visit(context, index);
    }
}

static void restore_free_list(const fr_slots *slots, const fr_memory *memory,
                              fr_entity_manager *entities) {
    fr_piece_cache *cache = &entities->cache;
    const uint64_t begin = slots->free_begin;
    const uint64_t end = end_of_pieces(&slots->pieces, begin);
    const places same = unchanged_places(slots, entities);
    write_pieces(slots, entities, begin, same.begin);
    write_pieces(slots, entities, same.end, end);
    for (uint32_t i = 0; i < slots->free_count; i++) {
        set_free(entities, end + i, slots->dead.items[i]);
    }
    atomic_store_explicit(&entities->free_begin, begin, memory_order_relaxed);
    entities->free_end = end + slots->free_count;
    fr_pieces_assign(&cache->pieces,
                     can_share(memory, entities) ? &slots->pieces : &(fr_free_pieces){0}, cache);
}

void fr_slots_restore(const fr_slots *slots, const fr_memory *memory, fr_entity_manager *entities) {
    const uint32_t used = fr_entities_used(entities);
    for (uint32_t index = slots->used; index < used; index++) {
        fr_record_set(entities, (fr_entity)1 << 32 | index, FR_SLOT_FREE);
    }
    for (size_t i = 0; i < slots->bare.count; i++) {
        fr_record_set(entities, slots->bare.items[i], FR_SLOT_BARE);
    }
    for (size_t i = slots->free_count; i < slots->dead.count; i++) {
        fr_record_set(entities, slots->dead.items[i], FR_SLOT_FREE);
    }
    restore_free_list(slots, memory, entities);
    fr_away_restore(entities, &slots->away);
    atomic_store_explicit(&entities->used, slots->used, memory_order_relaxed);
    entities->retired = (uint32_t)slots->dead.count - slots->free_count;
    entities->count = slots->used - entities->retired - fr_entities_free_count(entities) -
                      slots->away.entity_count;
    entities->version++;
}

void fr_slots_release(fr_slots *slots, fr_memory *memory) {
    fr_pieces_release(&slots->pieces, memory);
    fr_away_parts_release(&slots->away, memory);
    FR_RELEASE_ARRAY(memory, &slots->bare);
    FR_RELEASE_ARRAY(memory, &slots->dead);
}
