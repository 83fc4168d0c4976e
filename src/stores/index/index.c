#include "stores/index/index.h"

#include "stores/index/radix.h"
#include "stores/index/rank_sort.h"
#include "world/storage/values.h"

/* Sorting afresh beats editing the table once one entity in this many has changed, ... */
#define SHARE_TO_SORT (FR_STRESS ? 4U : 16U)
/* ... and at least this many. */
#define LEAST_TO_SORT (FR_STRESS ? 4U : 32U)

#define EACH_BIT(slot, word)                                                                       \
    for (uint64_t rest = (word), slot = 0; rest != 0 && (slot = fr_lowest_bit(rest), true);        \
         rest &= rest - 1)

static fr_memory *memory_of(const fr_index *index) {
    return &index->world->env->memory;
}

/* ---- Pages ---- */

static size_t key_words(const fr_key_field *field) {
    return fr_divide_up(field->size, sizeof(uint64_t));
}

static size_t page_bytes(const fr_key_field *field) {
    return sizeof(fr_index_page) + fr_bounded_product(key_words(field) * field->count,
                                                      FR_MARK_PAGE_SLOTS * sizeof(uint64_t));
}

static uint64_t *keys_at(const fr_key_field *field, fr_index_page *page, size_t slot) {
    return page->keys + slot * key_words(field) * field->count;
}

static bool add_page(fr_index *index, size_t number) {
    fr_index_page *page =
        FR_EXTEND(memory_of(index), &index->marks.pages, number + 1)
            ? fr_allocate_zeroed(memory_of(index), page_bytes(&index->field), FR_CACHE_LINE)
            : NULL;
    if (page != NULL) {
        page->first = (uint32_t)(number * FR_MARK_PAGE_SLOTS);
        index->marks.pages.items[number] = &page->marks;
        index->page_count++;
    }
    return page != NULL;
}

static bool mark_holders(fr_index *index, const fr_entity *entities, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const size_t number = fr_index_of(entities[i]) / FR_MARK_PAGE_SLOTS;
        if (FR_UNLIKELY(number >= index->marks.pages.count ||
                        index->marks.pages.items[number] == NULL) &&
            !add_page(index, number)) {
            return false;
        }
    }
    fr_marks_set(&index->marks, entities, count);
    return true;
}

static bool mark_sparse_holders(fr_index *index) {
    FR_EACH_HOLDER (slot, index->component) {
        if (!mark_holders(index, &(fr_entity){slot}, 1)) {
            return false;
        }
    }
    return true;
}

static bool mark_all_holders(fr_index *index) {
    for (size_t i = 0; i < index->component->archetypes.count; i++) {
        const fr_archetype *archetype = index->component->archetypes.items[i];
        FR_EACH_SPAN (span, archetype, 0, archetype->count) {
            if (!mark_holders(index, fr_handles(span.row), span.count)) {
                return false;
            }
        }
    }
    return mark_sparse_holders(index);
}

void fr_index_note_gain(fr_index *index, const fr_entity *entities, size_t count) {
    if (fr_index_is_built(index) && !mark_holders(index, entities, count)) {
        fr_index_drop(index);
    }
}

void fr_index_note_sparse_holders(fr_index *index) {
    if (fr_index_is_built(index) && !mark_sparse_holders(index)) {
        fr_index_drop(index);
    }
}

void fr_index_drop(fr_index *index) {
    fr_memory *memory = memory_of(index);
    atomic_store(&index->current_at, 0);
    for (size_t i = 0; i < index->marks.pages.count; i++) {
        fr_release(memory, index->marks.pages.items[i], page_bytes(&index->field));
    }
    FR_RELEASE_ARRAY(memory, &index->marks.pages);
    FR_RELEASE_ARRAY(memory, &index->scratch);
    fr_pairs_release(&index->table, memory);
    atomic_store(&index->marks.listed, NULL);
    index->first_open = NULL;
    index->page_count = 0;
    index->listed = 0;
}

size_t fr_index_bytes(const fr_index *index) {
    return sizeof *index + FR_ARRAY_BYTES(&index->marks.pages) + FR_ARRAY_BYTES(&index->scratch) +
           index->page_count * page_bytes(&index->field) + fr_pairs_bytes(&index->table);
}

/* ---- Reading one entity ---- */

typedef struct refresh {
    fr_index *index;
    size_t changes;
    size_t most_edits; /* after so many changes the table is left, to be sorted afresh */
    bool failed;
    size_t edit_count;
    fr_pair_edit *edits; /* those that are yet to be made */
} refresh;

static void make_edits(refresh *job) {
    job->failed |=
        !fr_pairs_edit(&job->index->table, memory_of(job->index), job->edits, job->edit_count);
    job->edit_count = 0;
}

/* NULL unless the slot's entity belongs in the index. */
FR_INLINE const char *value_in_slot(const fr_index *index, uint32_t slot, uint32_t *generation) {
    const fr_component_manager *manager = index->world->components;
    const fr_component *component = index->component;
    *generation = 0;
    if (FR_UNLIKELY(slot >= manager->entities->prepared)) {
        return NULL;
    }
    const fr_record *record = fr_record_at(manager->entities, slot);
    const uint32_t location = fr_record_location(record);
    const char *value = fr_value_in_table(fr_columns_of(component), location);
    if (FR_UNLIKELY(value == NULL)) {
        const fr_entity entity = fr_entity_at(manager->entities, slot);
        value = fr_entity_holds(manager, entity, component)
                    ? fr_value_of(manager, entity, component)
                    : NULL;
    }
    if (value == NULL || (fr_archetype_at(manager, location)->hides & index->skips) != 0) {
        return NULL;
    }
    *generation = fr_record_generation(record);
    return value;
}

static bool has_keys(const fr_key_field *field, const uint64_t *keys, const char *value) {
    for (uint32_t i = 0; i < field->count; i++, keys += key_words(field)) {
        const char *bytes = value + fr_key_offset(field, i);
        if (field->kind == FR_KEY_TEXT ? strncmp((const char *)keys, bytes, field->size) != 0
                                       : *keys != fr_key_encode(field->kind, field->size, bytes)) {
            return false;
        }
    }
    return true;
}

static void copy_keys(const fr_key_field *field, uint64_t *keys, const char *value) {
    for (uint32_t i = 0; i < field->count; i++, keys += key_words(field)) {
        const char *bytes = value + fr_key_offset(field, i);
        if (field->kind == FR_KEY_TEXT) {
            memcpy(keys, bytes, field->size);
        } else {
            *keys = fr_key_encode(field->kind, field->size, bytes);
        }
    }
}

static bool is_listed_under(const fr_index *index, uint64_t key) {
    return key != FR_NO_ENTITY || !index->for_relation;
}

/* Inserts or removes the pairs of the keys that the page has for the slot. */
static void edit_table(refresh *job, fr_index_page *page, size_t slot, bool inserts) {
    fr_index *index = job->index;
    const fr_key_field *field = &index->field;
    const fr_entity entity = (fr_entity)page->generations[slot] << 32 | (page->first + slot);
    const uint64_t *keys = keys_at(field, page, slot);
    for (uint32_t i = 0; page->generations[slot] != 0 && i < field->count;
         i++, keys += key_words(field)) {
        const fr_pair pair = {field->kind == FR_KEY_TEXT ? (uintptr_t)keys : *keys, entity};
        if (!is_listed_under(index, pair.key)) {
            continue;
        }
        job->edits[job->edit_count++] = (fr_pair_edit){pair, inserts};
        /* Text is compared where it lies in the page, so it cannot wait. */
        if (job->edit_count == FR_MOST_PAIR_EDITS || field->kind == FR_KEY_TEXT) {
            make_edits(job);
        }
    }
}

static FR_NOINLINE void change(refresh *job, fr_index_page *page, size_t slot, uint32_t generation,
                               const char *value) {
    fr_index *index = job->index;
    const bool edits = ++job->changes <= job->most_edits;
    if (edits) {
        edit_table(job, page, slot, false);
    }
    index->listed = index->listed - (page->generations[slot] != 0) + (generation != 0);
    page->generations[slot] = generation;
    if (value != NULL) {
        copy_keys(&index->field, keys_at(&index->field, page, slot), value);
    }
    if (edits) {
        edit_table(job, page, slot, true);
    }
}

static void read_any(refresh *job, fr_index_page *page, uint64_t slots) {
    const fr_key_field *field = &job->index->field;
    EACH_BIT (slot, slots) {
        uint32_t generation;
        const char *value = value_in_slot(job->index, page->first + (uint32_t)slot, &generation);
        if (generation != page->generations[slot] ||
            (value != NULL && !has_keys(field, keys_at(field, page, (size_t)slot), value))) {
            change(job, page, (size_t)slot, generation, value);
        }
    }
}

/* Where the first key of the block that begins there is, or NULL unless its rows have the type and
 * belong in the index. */
static const char *keys_in_block(const fr_index *index, uint32_t location) {
    const char *values = fr_value_in_table(fr_columns_of(index->component), location);
    return values != NULL &&
                   (fr_archetype_at(index->world->components, location)->hides & index->skips) == 0
               ? values + index->field.offset
               : NULL;
}

/* For a field of one number: reads the slots that are listed and lie in the same block as the first
 * of them, as most do. Stops at another, and gives those that are left. If the table is to be
 * sorted afresh it takes their keys, and otherwise adds those that changed to `changed`. */
FR_INLINE uint64_t read_block(refresh *job, fr_index_page *page, uint64_t slots, uint64_t *changed,
                              fr_key_encoding kind, uint32_t size, bool sorts) {
    const fr_index *index = job->index;
    const fr_record *records = fr_record_at(index->world->components->entities, page->first);
    const uint32_t block = fr_record_location(&records[fr_lowest_bit(slots)]) & ~FR_LOCATION_MASK;
    const char *keys = keys_in_block(index, block);
    const size_t stride = index->component->size;
    size_t changes = 0;
    uint64_t differing = 0;
    for (; keys != NULL && slots != 0; slots &= slots - 1) {
        const size_t slot = fr_lowest_bit(slots);
        const uint64_t row =
            fr_location_or_more(&records[slot], (fr_entity)page->generations[slot] << 32) - block;
        if (FR_UNLIKELY(row > FR_LOCATION_MASK)) {
            break;
        }
        const uint64_t key = fr_key_encode(kind, size, keys + (size_t)row * stride);
        if (sorts) {
            changes += key != page->keys[slot];
            page->keys[slot] = key;
        } else {
            differing |= (uint64_t)(key != page->keys[slot]) << slot;
        }
    }
    job->changes += changes;
    *changed |= differing;
    return slots;
}

/* read_any takes what is new, gone or sparse, and the changes that edit the table. */
FR_INLINE void read_numbers(refresh *job, fr_index_page *page, uint64_t slots, fr_key_encoding kind,
                            uint32_t size) {
    const bool has_records =
        page->first + FR_MARK_PAGE_SLOTS <= job->index->world->components->entities->prepared;
    uint64_t others = has_records ? 0 : slots;
    while (has_records && slots != 0) {
        const uint64_t left = job->changes > job->most_edits
                                  ? read_block(job, page, slots, &others, kind, size, true)
                                  : read_block(job, page, slots, &others, kind, size, false);
        const uint64_t refused = left == slots ? slots & (0 - slots) : 0;
        others |= refused;
        slots = left ^ refused;
    }
    if (others != 0) {
        read_any(job, page, others);
    }
}

static FR_NOINLINE void read_slots(refresh *job, fr_index_page *page, uint64_t slots) {
    const fr_key_field *field = &job->index->field;
    if (field->count > 1 || field->kind == FR_KEY_TEXT) {
        read_any(job, page, slots);
    } else if (field->kind == FR_KEY_HANDLE) {
        read_numbers(job, page, slots, FR_KEY_HANDLE, sizeof(fr_entity));
    } else if (field->kind == FR_KEY_FLOAT && field->size == sizeof(float)) {
        read_numbers(job, page, slots, FR_KEY_FLOAT, sizeof(float));
    } else {
        read_numbers(job, page, slots, field->kind, field->size);
    }
}

/* ---- Reading all that is marked ---- */

/* In order of entity index. */
FR_INLINE size_t gather_pairs(const fr_index *index, uint32_t key_count, bool lists_all,
                              fr_pair *restrict pairs) {
    fr_pair *next = pairs;
    for (size_t number = 0; number < index->marks.pages.count; number++) {
        const fr_index_page *page = (const fr_index_page *)index->marks.pages.items[number];
        for (size_t slot = 0; page != NULL && slot < FR_MARK_PAGE_SLOTS; slot++) {
            const fr_entity generation = page->generations[slot];
            for (uint32_t i = 0; generation != 0 && i < key_count; i++) {
                next->key = page->keys[slot * key_count + i];
                next->entity = (generation << 32) + number * FR_MARK_PAGE_SLOTS + slot;
                next += lists_all || is_listed_under(index, next->key);
            }
        }
    }
    return (size_t)(next - pairs);
}

static size_t drop_repeats(fr_pair *pairs, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || memcmp(&pairs[i], &pairs[kept - 1], sizeof *pairs) != 0) {
            pairs[kept++] = pairs[i];
        }
    }
    return kept;
}

static bool sort_afresh(fr_index *index) {
    const size_t most = fr_bounded_product(index->listed, index->field.count);
    if (!FR_RESERVE(memory_of(index), &index->scratch, 2 * most + 1)) {
        return false;
    }
    const size_t count = index->field.count == 1 && !index->for_relation
                             ? gather_pairs(index, 1, true, index->scratch.items)
                             : gather_pairs(index, index->field.count, false, index->scratch.items);
    fr_pair *pairs = index->scratch.items + most;
    if (!fr_pairs_try_rank_sort(index->scratch.items, pairs, count)) {
        pairs = fr_pairs_sort(index->scratch.items, pairs, count);
    }
    return fr_pairs_assign(&index->table, memory_of(index), pairs,
                           index->field.count > 1 ? drop_repeats(pairs, count) : count);
}

/* Lists the open entities that are due: all if their pointers have ended, else the unsettled. */
static void list_open(fr_index *index, bool ended) {
    for (fr_index_page *page = index->first_open; page != NULL; page = page->next_open) {
        page->due = ended ? page->open : page->unsettled;
        page->open = ended ? 0 : page->open;
        page->unsettled = 0;
        if (page->due != 0) {
            fr_marks_list(&index->marks, &page->marks);
        }
    }
    index->first_open = ended ? NULL : index->first_open;
}

static fr_index_page *first_listed(const fr_index *index) {
    return (fr_index_page *)atomic_load_explicit(&index->marks.listed, memory_order_relaxed);
}

/* Where changes are scattered, most pages have one entity to read, and none of it is cached. */
FR_INLINE void prefetch_first_due(const fr_index *index, const fr_index_page *page) {
    const size_t slot = page->due != 0 ? fr_lowest_bit(page->due) : 0;
    fr_prefetch_record(index->world->components->entities, page->first + slot);
    fr_prefetch((uintptr_t)&page->generations[slot], 1);
    fr_prefetch((uintptr_t)&page->keys[slot], 1);
}

/* Moves the marks into `due`, and gives how many entities were marked. */
static size_t take_marks(fr_index *index, bool settles) {
    size_t count = 0;
    for (fr_index_page *page = first_listed(index); page != NULL;
         page = (fr_index_page *)page->marks.next) {
        const uint64_t marked = fr_mark_page_take(&page->marks);
        if (page->open == 0 && marked != 0) {
            page->next_open = index->first_open;
            index->first_open = page;
        }
        page->due |= marked;
        prefetch_first_due(index, page);
        page->open |= marked;
        page->unsettled |= settles ? 0 : marked;
        count += fr_count_bits(marked);
    }
    return count;
}

static bool read_listed(fr_index *index, bool settles) {
    const size_t worth_sorting = fr_max(index->listed / SHARE_TO_SORT, LEAST_TO_SORT);
    const bool many_marked = take_marks(index, settles) > worth_sorting;
    fr_pair_edit edits[FR_MOST_PAIR_EDITS];
    /* Many marks are no proof of many changes, unless they were so the last time. */
    refresh job = {index, .edits = edits,
                   .most_edits = index->field.kind == FR_KEY_TEXT             ? SIZE_MAX
                                 : many_marked && index->scratch.capacity > 0 ? 0
                                                                              : worth_sorting};
    for (fr_index_page *page = first_listed(index); page != NULL && !job.failed;
         page = (fr_index_page *)page->marks.next) {
        read_slots(&job, page, page->due);
        page->due = 0;
    }
    make_edits(&job);
    if (job.failed || (job.changes > job.most_edits && !sort_afresh(index))) {
        return false;
    }
    if (!fr_index_is_built(index) || (job.changes > 0 && job.changes <= worth_sorting)) {
        FR_RELEASE_ARRAY(memory_of(index), &index->scratch);
    }
    return true;
}

static bool catch_up(fr_index *index, bool settles) {
    const uint64_t now = index->world->pointer_epoch + 1;
    const bool ended = atomic_load(&index->current_at) != now;
    const bool unsettled = !ended && atomic_load(&index->has_unsettled);
    if (ended || (settles && unsettled)) {
        list_open(index, ended);
    }
    index->table.text_size = index->field.kind == FR_KEY_TEXT ? index->field.size : 0;
    if (!(fr_index_is_built(index) || mark_all_holders(index)) || !read_listed(index, settles)) {
        fr_index_drop(index);
        return false;
    }
    /* Other readers test these three without the lock, so they change last. */
    atomic_store_explicit(&index->has_unsettled, !settles, memory_order_release);
    atomic_store_explicit(&index->marks.listed, NULL, memory_order_release);
    atomic_store_explicit(&index->current_at, now, memory_order_release);
    return true;
}

bool fr_index_refresh(fr_index *index, bool settles) {
    fr_mutex_lock(&index->lock);
    const bool current = fr_index_is_current(index, settles) || catch_up(index, settles);
    fr_mutex_unlock(&index->lock);
    return current;
}
