#include "stores/simulation/records.h"

#include <math.h>
#include <stdlib.h>

#include "persist/save/encoder.h"
#include "runtime/system/pipeline.h"

/* Four counts, and the shortest key. */
#define LEAST_SAVED_BYTES (4 * sizeof(uint32_t) + 4)

typedef struct saved_record {
    fr_key key;
    uint32_t value;
    uint32_t item_count;
    const char *items;
} saved_record;

fr_state_record *fr_records_add(fr_state_records *records, fr_memory *memory, fr_key key,
                                uint32_t value) {
    const size_t key_at = records->keys.count;
    if (!FR_RESERVE(memory, &records->all, records->all.count + 1) ||
        !FR_RESERVE(memory, &records->keys, key_at + key.size) ||
        !fr_records_reserve_items(records, memory, 2)) {
        return NULL;
    }
    memcpy(records->keys.items + key_at, key.bytes, key.size);
    records->keys.count += key.size;
    fr_state_record *record = &records->all.items[records->all.count++];
    *record =
        (fr_state_record){key_at, key.size, key.ordinal, value, .items_at = records->items.count};
    return record;
}

bool fr_records_reserve_copy(fr_state_records *to, fr_memory *memory,
                             const fr_state_records *from) {
    return FR_RESERVE(memory, &to->all, from->all.count) &&
           FR_RESERVE(memory, &to->keys, from->keys.count) &&
           FR_RESERVE(memory, &to->items, from->items.count + (from->all.count > 0));
}

void fr_records_copy(fr_state_records *to, const fr_state_records *from) {
    to->all.count = from->all.count;
    to->keys.count = from->keys.count;
    to->items.count = from->items.count;
    if (from->all.count > 0) {
        memcpy(to->all.items, from->all.items, from->all.count * sizeof *from->all.items);
        memcpy(to->keys.items, from->keys.items, from->keys.count);
        memcpy(to->items.items, from->items.items, from->items.count * sizeof(uint64_t));
    }
}

void fr_records_empty(fr_state_records *records) {
    fr_records_copy(records, &(fr_state_records){0});
}

void fr_records_release(fr_state_records *records, fr_memory *memory) {
    FR_RELEASE_ARRAY(memory, &records->all);
    FR_RELEASE_ARRAY(memory, &records->keys);
    FR_RELEASE_ARRAY(memory, &records->items);
}

size_t fr_records_bytes(const fr_state_records *records) {
    return FR_ARRAY_BYTES(&records->all) + FR_ARRAY_BYTES(&records->keys) +
           FR_ARRAY_BYTES(&records->items);
}

/* ---- Saves ---- */

static int compare_records(const void *first, const void *second) {
    return fr_key_compare(((const saved_record *)first)->key, ((const saved_record *)second)->key);
}

static void put_record(fr_writer *writer, const saved_record *record) {
    fr_put_u32(writer, record->key.size);
    fr_writer_append(writer, record->key.bytes, record->key.size);
    fr_put_u32(writer, record->key.ordinal);
    fr_put_u32(writer, record->value);
    fr_put_u32(writer, record->item_count);
    fr_writer_append(writer, record->items, record->item_count * sizeof(uint64_t));
}

/* The order makes the bytes the same whatever the registry's history. */
fr_result fr_records_write(fr_state_records *records, fr_memory *memory, fr_writer *writer) {
    FR_ARRAY_OF(saved_record) sorted = {0};
    if (!FR_EXTEND(memory, &sorted, fr_max(records->all.count, 1))) {
        return fr_no_memory();
    }
    for (size_t i = 0; i < records->all.count; i++) {
        const fr_state_record *record = &records->all.items[i];
        const fr_key key = fr_record_key(records, record);
        uint64_t *items = records->items.items + record->items_at;
        if (fr_key_kind_of(key) == FR_KEY_TICKS) {
            qsort(items, record->item_count, sizeof *items, fr_compare_u64);
        }
        sorted.items[i] = (saved_record){key, record->value, record->item_count, (char *)items};
    }
    qsort(sorted.items, records->all.count, sizeof *sorted.items, compare_records);
    fr_put_u32(writer, records->all.count);
    for (size_t i = 0; i < records->all.count; i++) {
        put_record(writer, &sorted.items[i]);
    }
    FR_RELEASE_ARRAY(memory, &sorted);
    return FR_OK;
}

static uint64_t item_at(const saved_record *record, uint32_t place) {
    uint64_t item;
    memcpy(&item, record->items + place * sizeof item, sizeof item);
    return item;
}

static bool is_valid_for_pipeline(uint64_t item, uint32_t place) {
    if (place > 0) {
        return place == 1 && isfinite(fr_seconds_unpack(item)) && fr_seconds_unpack(item) >= 0;
    }
    return item == FR_REGISTERED_RATE ||
           (item <= UINT32_MAX && fr_pipelines_check_rate(fr_rate_unpack(item), false) == FR_OK);
}

static bool has_valid_contents(const saved_record *record, const fr_save *save) {
    const fr_key_kind kind = fr_key_kind_of(record->key);
    const bool ranked = kind == FR_KEY_QUERY || kind == FR_KEY_PROPAGATION;
    const bool numbered = kind == FR_KEY_QUERY || kind == FR_KEY_PIPELINE;
    bool valid =
        record->value <= (ranked ? FR_MAX_RANK : 1) && (numbered || record->key.ordinal == 0);
    for (uint32_t i = 0; valid && i < record->item_count; i++) {
        const uint64_t item = item_at(record, i);
        if (kind == FR_KEY_LOG) {
            valid = record->value == 1;
        } else if (kind == FR_KEY_SYSTEM) {
            valid = i == 0 && item == FR_UNBUILT;
        } else if (kind == FR_KEY_PIPELINE) {
            valid = is_valid_for_pipeline(item, i);
        } else if (kind == FR_KEY_TICKS) {
            valid = fr_save_is_alive(save, fr_ranked_unpack(item).index);
        } else if (kind == FR_KEY_QUERY) {
            valid = item < save->slot_count && fr_save_is_alive(save, (uint32_t)item);
        } else {
            valid = kind == FR_KEY_PROPAGATION && item < save->slot_count;
        }
    }
    return valid;
}

void fr_records_parse(fr_cursor *cursor, const fr_save *save, fr_section *section) {
    section->count = fr_cursor_count(cursor, LEAST_SAVED_BYTES, "records of the simulation");
    saved_record *all = fr_cursor_allocate(cursor, section->count, sizeof *all);
    section->items = all;
    for (uint32_t i = 0; i < section->count && fr_cursor_ok(cursor); i++) {
        saved_record *record = &all[i];
        record->key.size = fr_cursor_u32(cursor);
        record->key.bytes = fr_cursor_take(cursor, record->key.size, 1, "bytes of a key");
        record->key.ordinal = fr_cursor_u32(cursor);
        record->value = fr_cursor_u32(cursor);
        record->items = fr_parse_words(cursor, &record->item_count, 2, "items of a record");
        if (fr_cursor_ok(cursor) &&
            (!fr_key_is_valid(record->key) || !has_valid_contents(record, save) ||
             (i > 0 && fr_key_compare(all[i - 1].key, record->key) >= 0))) {
            fr_cursor_fail(cursor, "record %u of the simulation is malformed or out of order", i);
        }
    }
}

fr_result fr_records_read(fr_state_records *records, fr_memory *memory, const fr_section *section) {
    const saved_record *all = section->items;
    for (uint32_t i = 0; i < section->count; i++) {
        if (fr_records_add(records, memory, all[i].key, all[i].value) == NULL ||
            !fr_records_reserve_items(records, memory, all[i].item_count)) {
            return fr_no_memory();
        }
        for (uint32_t at = 0; at < all[i].item_count; at++) {
            fr_records_push(records, item_at(&all[i], at));
        }
    }
    return FR_OK;
}
