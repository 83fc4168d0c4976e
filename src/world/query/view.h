/* The private part of a view, and how a query's rows are cut into views. */
#ifndef FR_WORLD_QUERY_VIEW_H
#define FR_WORLD_QUERY_VIEW_H

#include "world/query/queries.h"

/* What fr_view.private_ holds. */
enum {
    FR_VIEW_QUERY,     /* NULL in a spawn's `init`, which may touch everything */
    FR_VIEW_ARCHETYPE, /* NULL before the first view and after the last */
    FR_VIEW_MATCH,     /* NULL then too, and without a query */
    FR_VIEW_POSITION,  /* of its first row, under the flags below */
    FR_VIEW_CHUNK,
    FR_VIEW_SINCE, /* the change filters pass what is newer than this tick; 0: everything */
    FR_VIEW_TICK,  /* see fr_view_write_tick */
    FR_VIEW_OWED,  /* see fr_look */
    FR_VIEW_LOOP,  /* sequential: the id of its open loop, or 0 */
    FR_VIEW_HANDLE = FR_VIEW_CHUNK, /* of its one entity, if that has no row */
    FR_VIEW_SLICE = FR_VIEW_LOOP    /* async: the number of the slice that it lies in */
};

#define FR_VIEW_IS_ASYNC ((uint64_t)1 << 32)
/* Other threads may be at work on other rows of its blocks. */
#define FR_VIEW_SHARES_BLOCKS ((uint64_t)1 << 33)
#define FR_VIEW_FLAGS (FR_VIEW_IS_ASYNC | FR_VIEW_SHARES_BLOCKS)

/* NOLINTBEGIN(performance-no-int-to-ptr): the public struct cannot name private types */

static inline fr_query *fr_view_query(const fr_view *view) {
    return (fr_query *)(uintptr_t)view->private_[FR_VIEW_QUERY];
}

static inline const fr_archetype *fr_view_archetype(const fr_view *view) {
    return (const fr_archetype *)(uintptr_t)view->private_[FR_VIEW_ARCHETYPE];
}

static inline const fr_match *fr_view_match(const fr_view *view) {
    return (const fr_match *)(uintptr_t)view->private_[FR_VIEW_MATCH];
}

static inline fr_row fr_view_first_row(const fr_view *view) {
    char *chunk = (char *)(uintptr_t)view->private_[FR_VIEW_CHUNK];
    return (fr_row){chunk, (size_t)(view->entities - fr_handles((fr_row){chunk, 0}))};
}

static inline fr_look fr_view_look(const fr_view *view) {
    return (fr_look){view->private_[FR_VIEW_SINCE], view->private_[FR_VIEW_TICK],
                     (fr_owed *)(uintptr_t)view->private_[FR_VIEW_OWED]};
}

/* NOLINTEND(performance-no-int-to-ptr) */

FR_INLINE void fr_view_set_look(fr_view *view, fr_look look) {
    view->private_[FR_VIEW_SINCE] = look.since;
    view->private_[FR_VIEW_TICK] = look.tick;
    view->private_[FR_VIEW_OWED] = (uintptr_t)look.owed;
}

static inline uint32_t fr_view_position(const fr_view *view) {
    return (uint32_t)view->private_[FR_VIEW_POSITION];
}

static inline bool fr_view_is_async(const fr_view *view) {
    return (view->private_[FR_VIEW_POSITION] & FR_VIEW_IS_ASYNC) != 0;
}

/* A pass writes at the tick at which it was queued. An iteration writes at the present tick, but
 * see fr_view_hides_write. */
static inline uint64_t fr_view_write_tick(const fr_view *view,
                                          const fr_component_manager *components) {
    return fr_view_is_async(view) ? view->private_[FR_VIEW_TICK] : components->clock;
}

/* Whether it is an iteration that has used up the type's changes, and must not see its own. */
static inline bool fr_view_hides_write(const fr_view *view, fr_type type) {
    return !fr_view_is_async(view) && view->private_[FR_VIEW_TICK] != 0 &&
           (fr_query_uses(fr_view_query(view), type) & FR_USE_CHANGED) != 0;
}

FR_INLINE void fr_view_enter(fr_view *view, const fr_match *match) {
    view->private_[FR_VIEW_ARCHETYPE] = (uintptr_t)match->archetype;
    view->private_[FR_VIEW_MATCH] = (uintptr_t)match;
}

/* fr_span_at where there are rows. Most views start their archetype, which takes less. */
FR_INLINE fr_span fr_view_span(const fr_archetype *archetype, uint32_t position, uint32_t end) {
    if (position == 0) {
        return (fr_span){
            {archetype->first_chunk, 0}, 0, (uint32_t)fr_min(end, archetype->chunk_rows)};
    }
    return fr_span_at(archetype, position, end);
}

/* For a view that has their position already. */
FR_INLINE void fr_view_set_rows(fr_view *view, fr_row first, uint32_t count) {
    view->entities = fr_handles(first);
    view->count = count;
    view->private_[FR_VIEW_CHUNK] = (uintptr_t)first.chunk;
}

/* Within its archetype. The offset is left to the caller. */
FR_INLINE void fr_view_aim(fr_view *view, fr_span span) {
    fr_view_set_rows(view, span.row, span.count);
    view->private_[FR_VIEW_POSITION] =
        (view->private_[FR_VIEW_POSITION] & FR_VIEW_FLAGS) | span.position;
}

/* Puts it on an entity that has no row, whose handle it then holds itself. */
static inline void fr_view_aim_bare(fr_view *view, const fr_match *match, fr_entity entity,
                                    size_t offset) {
    fr_view_enter(view, match);
    memcpy(&view->private_[FR_VIEW_HANDLE], &entity, sizeof entity);
    view->entities = (const fr_entity *)(const void *)&view->private_[FR_VIEW_HANDLE];
    view->count = 1;
    view->offset = offset;
}

static inline uint32_t fr_view_end(const fr_view *view) {
    return fr_view_position(view) + view->count;
}

static inline uint32_t fr_view_bare_index(const fr_view *view) {
    return (uint32_t)view->private_[FR_VIEW_HANDLE];
}

/* Whether it takes only some of its archetypes' rows: see world/query/selection.h. */
static inline bool fr_query_selects(const fr_query *query, uint64_t since) {
    return since != 0 || (query->uses & FR_USE_PRESENCE) != 0;
}

static inline bool fr_view_selects(const fr_view *view) {
    return fr_query_selects(fr_view_query(view), view->private_[FR_VIEW_SINCE]);
}

#define FR_LEAST_VIEW_ROWS 128U
#define FR_MOST_VIEW_ROWS 4096U

/* Whether its rows come from main memory each frame, on any machine. */
static inline bool fr_outgrows_cache(const fr_archetype *archetype) {
    return archetype->count * archetype->row_bytes > (size_t)32 << 20;
}

/* The most rows in an async view. It follows from the archetype alone, so that passes with equal
 * limits have equal cuts and can be fused. Views are long, as each costs a call, but short enough
 * to spread over the threads; and beyond the cache, to fetch one while working on another. */
static inline uint32_t fr_view_rows(const fr_archetype *archetype, uint32_t limit) {
    const size_t wanted = fr_outgrows_cache(archetype) ? 16384 / archetype->row_bytes
                                                       : fr_divide_up(archetype->count, 8);
    const size_t rows =
        fr_align_up(fr_max(wanted, FR_LEAST_VIEW_ROWS), 64); /* keeps columns aligned */
    return (uint32_t)fr_min(rows, fr_min(limit, archetype->chunk_rows));
}

static inline uint32_t fr_view_limit(const fr_query *query) {
    return query->batch_size - 1 < FR_MOST_VIEW_ROWS ? query->batch_size : FR_MOST_VIEW_ROWS;
}

/* How many async views of at most `rows` rows the archetype is cut into. */
static inline size_t fr_view_count(const fr_archetype *archetype, uint32_t rows) {
    if (archetype->count <= rows) {
        return 1;
    }
    if (archetype->count <= archetype->chunk_rows) {
        return (archetype->count + rows - 1) / rows;
    }
    return archetype->count / archetype->chunk_rows * fr_divide_up(archetype->chunk_rows, rows) +
           fr_divide_up(archetype->count % archetype->chunk_rows, rows);
}

#endif
