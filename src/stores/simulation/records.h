/* A simulation's state outside any registry: a list of records, each a key, a value and items.
 *
 * Ticks mean nothing elsewhere, so a record has *ranks* instead. The reader that looked longest ago
 * has rank 1, the next rank 2, and so on. A change has the highest rank that has yet to see it. */
#ifndef FR_STORES_SIMULATION_RECORDS_H
#define FR_STORES_SIMULATION_RECORDS_H

#include "persist/save/cursor.h"
#include "persist/save/parsed.h"
#include "stores/simulation/key.h"
#include "world/field/writer.h"

#define FR_MAX_RANK UINT16_MAX
#define FR_REGISTERED_RATE UINT64_MAX
/* The one item of a system that has yet to be built. */
#define FR_UNBUILT 1U

/* docs/save-format.md gives the value and the items of each kind. */
typedef struct fr_state_record {
    size_t key_at;
    uint32_t key_size;
    uint32_t ordinal;
    uint32_t value;
    uint32_t item_count;
    size_t items_at;
    fr_propagate_fn fn; /* a propagation's; in no save */
} fr_state_record;

typedef struct fr_state_records {
    FR_ARRAY_OF(fr_state_record) all;
    FR_ARRAY_OF(char) keys;
    FR_ARRAY_OF(uint64_t) items;
} fr_state_records;

/* The ranks of a value's latest change and of its addition; 0 if all have seen it. */
typedef struct fr_ranked {
    uint32_t index;
    uint32_t changed;
    uint32_t added;
} fr_ranked;

static inline uint64_t fr_ranked_pack(fr_ranked value) {
    return (uint64_t)value.index << 32 | value.changed << 16 | value.added;
}

static inline fr_ranked fr_ranked_unpack(uint64_t item) {
    return (fr_ranked){(uint32_t)(item >> 32), (uint32_t)item >> 16, item & FR_MAX_RANK};
}

static inline uint64_t fr_rate_pack(float rate) {
    uint32_t bits;
    memcpy(&bits, &rate, sizeof bits);
    return bits;
}

static inline float fr_rate_unpack(uint64_t item) {
    float rate;
    memcpy(&rate, &(uint32_t){(uint32_t)item}, sizeof rate);
    return rate;
}

static inline uint64_t fr_seconds_pack(double seconds) {
    uint64_t bits;
    memcpy(&bits, &seconds, sizeof bits);
    return bits;
}

static inline double fr_seconds_unpack(uint64_t item) {
    double seconds;
    memcpy(&seconds, &item, sizeof seconds);
    return seconds;
}

static inline fr_key fr_record_key(const fr_state_records *records, const fr_state_record *record) {
    return (fr_key){records->keys.items + record->key_at, record->key_size,
                    .ordinal = record->ordinal};
}

/* Adds one without items, and room for two. NULL if there is no memory. */
fr_state_record *fr_records_add(fr_state_records *records, fr_memory *memory, fr_key key,
                                uint32_t value);

/* Makes room for this many more items. False if there is no memory. */
static inline bool fr_records_reserve_items(fr_state_records *records, fr_memory *memory,
                                            size_t more) {
    return FR_RESERVE(memory, &records->items, records->items.count + more);
}

/* Adds an item to the last record. */
static inline void fr_records_push(fr_state_records *records, uint64_t item) {
    records->items.items[records->items.count++] = item;
    records->all.items[records->all.count - 1].item_count++;
}

/* The first makes room for the second. */
bool fr_records_reserve_copy(fr_state_records *to, fr_memory *memory, const fr_state_records *from);
void fr_records_copy(fr_state_records *to, const fr_state_records *from);
void fr_records_empty(fr_state_records *records);
void fr_records_release(fr_state_records *records, fr_memory *memory);
size_t fr_records_bytes(const fr_state_records *records);

/* ---- In a save, where they are in order of key ---- */

/* It may reorder the items of ticks. */
fr_result fr_records_write(fr_state_records *records, fr_memory *memory, fr_writer *writer);
void fr_records_parse(fr_cursor *cursor, const fr_save *save, fr_section *section);
fr_result fr_records_read(fr_state_records *records, fr_memory *memory, const fr_section *section);

#endif
