#include "base/trace/tracer.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/os.h"
#include "base/text.h"

#define DEFAULT_BYTES ((size_t)16 << 20)
#define LONGEST_MARK (FR_MARK_BYTES + FR_MAX_NAME)

static size_t lane_bytes(size_t page_size) {
    return sizeof(fr_trace_lane) + 2 * page_size;
}

fr_result fr_tracer_start(fr_tracer *tracer, fr_memory *memory, uint32_t thread_count,
                          const fr_profiler_desc *desc) {
    if ((desc->begin == NULL) != (desc->end == NULL)) {
        return fr_raise(FR_ERROR_ARGUMENT, "only one of `begin` and `end` is set; set both");
    }
    const size_t share = (desc->max_bytes != 0 ? desc->max_bytes : DEFAULT_BYTES) / thread_count;
    if (share < lane_bytes(LONGEST_MARK)) {
        return fr_raise(FR_ERROR_ARGUMENT, "max_bytes is too small for %u threads; give it %zu",
                        thread_count, lane_bytes(LONGEST_MARK) * thread_count);
    }
    const size_t page_size = (share - sizeof(fr_trace_lane)) / 2;
    fr_trace_lane *lanes = fr_allocate(memory, lane_bytes(page_size) * thread_count, FR_CACHE_LINE);
    if (lanes == NULL) {
        return fr_no_memory();
    }
    fr_tracer_release(tracer, memory);
    char *pages = (char *)(lanes + thread_count);
    for (uint32_t i = 0; i < thread_count; i++, pages += 2 * page_size) {
        lanes[i] = (fr_trace_lane){.older = {pages, 0}, .newer = {pages + page_size, 0}};
    }
    *tracer = (fr_tracer){true, *desc, lanes, thread_count, page_size, fr_os_now(), 0};
    return FR_OK;
}

void fr_tracer_stop(fr_tracer *tracer) {
    while (tracer->on && tracer->lanes[0].depth > 0) {
        fr_tracer_end(tracer, 0);
    }
    tracer->on = false;
    tracer->desc = (fr_profiler_desc){0};
}

void fr_tracer_release(fr_tracer *tracer, fr_memory *memory) {
    fr_tracer_stop(tracer);
    fr_release(memory, tracer->lanes, lane_bytes(tracer->page_size) * tracer->lane_count);
    *tracer = (fr_tracer){0};
}

/* Gives its time. */
static uint64_t add_mark(const fr_tracer *tracer, fr_trace_lane *lane, fr_zone_kind kind,
                         const char *name) {
    const size_t length = fr_min(strlen(name), FR_MAX_NAME);
    if (lane->newer.used + FR_MARK_BYTES + length > tracer->page_size) {
        char *emptied = lane->older.bytes;
        lane->older = lane->newer;
        lane->newer = (fr_trace_page){emptied, 0};
    }
    const fr_mark mark = {fr_os_now() - tracer->started_at, (uint8_t)kind, (uint8_t)length};
    char *at = lane->newer.bytes + lane->newer.used;
    memcpy(at, &mark, FR_MARK_BYTES);
    /* NOLINTNEXTLINE(bugprone-not-null-terminated-result): the mark has its length */
    memcpy(at + FR_MARK_BYTES, name, length);
    lane->newer.used += FR_MARK_BYTES + length;
    return mark.time;
}

uint64_t fr_tracer_begin(fr_tracer *tracer, uint32_t thread, fr_zone_kind kind, const char *name) {
    fr_trace_lane *lane = &tracer->lanes[thread];
    lane->depth++;
    lane->deepest = fr_max(lane->deepest, lane->depth);
    const uint64_t time = add_mark(tracer, lane, kind, name);
    if (tracer->desc.begin != NULL) {
        tracer->desc.begin(tracer->desc.context, name, thread);
    }
    return time;
}

uint64_t fr_tracer_end(fr_tracer *tracer, uint32_t thread) {
    /* The zone may have begun before the profiler was last started or stopped. */
    if (!tracer->on || tracer->lanes[thread].depth == 0) {
        return 0;
    }
    if (tracer->desc.end != NULL) {
        tracer->desc.end(tracer->desc.context, thread);
    }
    tracer->lanes[thread].depth--;
    return add_mark(tracer, &tracer->lanes[thread], FR_ZONE_END, "");
}
