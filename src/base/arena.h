/* Bump allocation for short-lived data that must not move. Each arena belongs to one thread; all
 * draw their blocks from one shared pool, so memory does not grow with the thread count. */
#ifndef FR_BASE_ARENA_H
#define FR_BASE_ARENA_H

#include "base/bytes.h"
#include "base/memory.h"
#include "base/os.h"

typedef struct fr_arena_block fr_arena_block;

typedef struct fr_arena_pool {
    fr_memory *memory;
    fr_mutex lock;
    fr_arena_block *spare;
} fr_arena_pool;

/* All zeroes is an empty arena. */
typedef struct fr_arena {
    fr_arena_block *blocks; /* the one being filled comes first */
    char *cursor;
    size_t room;
} fr_arena;

void fr_arena_pool_init(fr_arena_pool *pool, fr_memory *memory);
void fr_arena_pool_trim(fr_arena_pool *pool);
void fr_arena_pool_destroy(fr_arena_pool *pool);

bool fr_arena_grow(fr_arena *arena, fr_arena_pool *pool, size_t size, size_t alignment);

/* `size` is not 0. NULL unless the present block has room. */
FR_INLINE void *fr_arena_try_take(fr_arena *arena, size_t size, size_t alignment) {
    const size_t padding = (0 - (uintptr_t)arena->cursor) & (alignment - 1);
    if (FR_UNLIKELY(size > arena->room || padding > arena->room - size)) {
        return NULL;
    }
    char *taken = arena->cursor + padding;
    arena->cursor = taken + size;
    arena->room -= padding + size;
    return taken;
}

/* The same, but NULL only if there is no memory. */
FR_INLINE void *fr_arena_take(fr_arena *arena, fr_arena_pool *pool, size_t size, size_t alignment) {
    void *taken = fr_arena_try_take(arena, size, alignment);
    return FR_LIKELY(taken != NULL) || !fr_arena_grow(arena, pool, size, alignment)
               ? taken
               : fr_arena_try_take(arena, size, alignment);
}

/* An array, with room for one more item, so that `count` may be 0. */
static inline void *fr_arena_take_zeroed(fr_arena *arena, fr_arena_pool *pool, size_t count,
                                         size_t size) {
    const size_t bytes = (count + 1) * size;
    void *items = fr_arena_take(arena, pool, bytes, _Alignof(max_align_t));
    return items != NULL ? memset(items, 0, bytes) : NULL;
}

/* Gives the pointer to pass to a callback: a copy in the arena, or the borrowed one. False if there
 * is no memory. */
static inline bool fr_arena_keep_context(fr_arena *arena, fr_arena_pool *pool, fr_context context,
                                         void **kept) {
    *kept = context.data;
    if (context.copy_size == 0) {
        return true;
    }
    *kept = fr_arena_take(arena, pool, context.copy_size, FR_CACHE_LINE);
    return *kept != NULL && memcpy(*kept, context.data, context.copy_size) != NULL;
}

/* Moves the blocks of `from`, which becomes empty, into `arena`, to be cleared with it. */
void fr_arena_absorb(fr_arena *arena, fr_arena *from);
/* Both forget everything taken. Rewinding keeps one block, which saves locking the pool. */
void fr_arena_clear(fr_arena *arena, fr_arena_pool *pool);
void fr_arena_rewind(fr_arena *arena, fr_arena_pool *pool);

#endif
