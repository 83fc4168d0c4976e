#include "base/memory.h"

#include "base/bytes.h"
#include "base/os.h"

#define LARGE_ARRAY 16384U

void *fr_allocate(fr_memory *memory, size_t size, size_t alignment) {
    if (size > FR_MAX_ALLOCATION) {
        return NULL;
    }
    const fr_allocator *user = &memory->allocator;
    void *block = user->allocate != NULL ? user->allocate(user->context, size, alignment)
                                         : fr_os_allocate(size, alignment);
    if (block != NULL) {
        atomic_fetch_add_explicit(&memory->used, size, memory_order_relaxed);
    }
    return block;
}

void *fr_allocate_zeroed(fr_memory *memory, size_t size, size_t alignment) {
    void *block = fr_allocate(memory, size, alignment);
    return block != NULL ? memset(block, 0, size) : NULL;
}

void *fr_try_resize(fr_memory *memory, void *block, size_t size, size_t new_size) {
    void *resized = memory->allocator.allocate == NULL && new_size <= FR_MAX_ALLOCATION
                        ? fr_os_resize(block, size, new_size)
                        : NULL;
    if (resized != NULL) {
        atomic_fetch_add_explicit(&memory->used, new_size - size, memory_order_relaxed);
    }
    return resized;
}

void fr_release(fr_memory *memory, void *block, size_t size) {
    if (block == NULL) {
        return;
    }
    /* Before the release, as `memory` may lie inside the block. */
    atomic_fetch_sub_explicit(&memory->used, size, memory_order_relaxed);
    if (memory->allocator.release != NULL) {
        memory->allocator.release(memory->allocator.context, block, size);
    } else {
        fr_os_release(block, size);
    }
}

char *fr_text_copy(fr_memory *memory, const char *text) {
    const size_t size = strlen(text) + 1;
    char *copy = fr_allocate(memory, size, _Alignof(max_align_t));
    return copy != NULL ? memcpy(copy, text, size) : NULL;
}

void fr_text_release(fr_memory *memory, char *text) {
    if (text != NULL) {
        fr_release(memory, text, strlen(text) + 1);
    }
}

static void *move_items(fr_memory *memory, void *items, size_t count, size_t *capacity,
                        size_t new_capacity, size_t item_size) {
    void *moved = fr_try_resize(memory, items, *capacity * item_size, new_capacity * item_size);
    if (moved != NULL) {
        *capacity = new_capacity;
        return moved;
    }
    if (new_capacity > 0) {
        /* Neighbouring items of a large array are often fetched together. */
        const size_t bytes = new_capacity * item_size;
        moved = fr_allocate(memory, bytes,
                            bytes >= LARGE_ARRAY ? FR_CACHE_LINE : _Alignof(max_align_t));
        if (moved == NULL) {
            return items;
        }
        if (count > 0) {
            memcpy(moved, items, count * item_size);
        }
    }
    fr_release(memory, items, *capacity * item_size);
    *capacity = new_capacity;
    return moved;
}

void *fr_array_grow(fr_memory *memory, void *items, size_t count, size_t *capacity, size_t wanted,
                    size_t item_size) {
    const size_t most = FR_MAX_ALLOCATION / item_size;
    const size_t grown = fr_max(wanted, fr_min(fr_max(*capacity * 2, FR_STRESS ? 1 : 4), most));
    return wanted <= most ? move_items(memory, items, count, capacity, grown, item_size) : items;
}

void *fr_array_shrink(fr_memory *memory, void *items, size_t count, size_t *capacity,
                      size_t item_size) {
    return 2 * count < *capacity ? move_items(memory, items, count, capacity, count, item_size)
                                 : items;
}

bool fr_array_extend(void *items, size_t *count, size_t wanted, size_t item_size) {
    memset((char *)items + *count * item_size, 0, (wanted - *count) * item_size);
    *count = wanted;
    return true;
}

void fr_array_open(void *items, size_t *count, size_t index, size_t item_size) {
    char *gap = (char *)items + index * item_size;
    memmove(gap + item_size, gap, (*count - index) * item_size);
    *count += 1;
}

void fr_array_close(void *items, size_t *count, size_t index, size_t item_size) {
    char *gap = (char *)items + index * item_size;
    *count -= 1;
    memmove(gap, gap + item_size, (*count - index) * item_size);
}
