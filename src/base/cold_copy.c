#include "base/cold_copy.h"

#include "base/cpu.h"

#if FR_SSE2
#include <immintrin.h>
#endif

#define LONGEST_SHORT (FR_STRESS ? 128U : 2048U)
/* About what the processor can hold back, and write while it goes on. */
#define BYTES_BETWEEN (FR_STRESS ? 64U : 1024U)
/* With narrow stores, so many more go through the caches each time. The way past them is the
 * slower, and both can be busy at once. */
#define BYTES_THROUGH (FR_STRESS ? 64U : 640U)
/* A long cold source is read in this many parts at once, as the hardware fetches only so far ahead
 * in each. */
#define STREAMS 6U
#define READ_AHEAD 512U
#define WRITE_AHEAD 1024

/* ---- Writing whole lines ---- */

/* They go from the end, where the game has just been. That leaves in the cache what it will want
 * first. */
static void write_lines(char *to, const char *from, size_t size, ptrdiff_t ahead) {
#if FR_SSE2
    while (size > 0) {
        size -= FR_CACHE_LINE;
        fr_prefetch_near(from + size, -ahead);
        for (size_t at = size; at < size + FR_CACHE_LINE; at += sizeof(__m128i)) {
            _mm_stream_si128((void *)(to + at), _mm_loadu_si128((const void *)(from + at)));
        }
    }
#else
    (void)ahead;
    memcpy(to, from, size);
#endif
}

#ifdef FR_WIDE_STORES

/* With one store a line, the processor can hold back four times as many. */
FR_WIDE_STORES static void write_wide_lines(char *to, const char *from, size_t size,
                                            ptrdiff_t ahead) {
    while (size > 0) {
        size -= FR_CACHE_LINE;
        fr_prefetch_near(from + size, -ahead);
        _mm512_stream_si512((void *)(to + size), _mm512_loadu_si512(from + size));
    }
}

#endif

/* Copies the bytes outside the destination's whole lines, and gives those lines. */
FR_INLINE fr_copy copy_edges(fr_copy copy) {
    const size_t head = fr_min((0 - (uintptr_t)copy.to) % FR_CACHE_LINE, copy.size);
    const size_t tail = (copy.size - head) % FR_CACHE_LINE;
    if (FR_UNLIKELY(head + tail > 0)) {
        memcpy(copy.to, copy.from, head);
        memcpy(copy.to + copy.size - tail, copy.from + copy.size - tail, tail);
    }
    return (fr_copy){copy.to + head, copy.from + head, copy.size - head - tail};
}

/* ---- Long copies ---- */

static void read_long(fr_copy copy) {
    const size_t part = copy.size / STREAMS / FR_CACHE_LINE * FR_CACHE_LINE;
    for (size_t done = 0; done < part; done += FR_CACHE_LINE) {
        for (size_t stream = 0; stream < STREAMS; stream++) {
            const size_t at = stream * part + done;
            fr_prefetch_for_later((uintptr_t)copy.from + at + READ_AHEAD, 1);
            memcpy(copy.to + at, copy.from + at, FR_CACHE_LINE);
        }
    }
    memcpy(copy.to + STREAMS * part, copy.from + STREAMS * part, copy.size - STREAMS * part);
}

/* Writes some of its bytes. Those that go through the caches come from its start, so that each take
 * into a snapshot finds the same ones there. */
FR_INLINE void write_longest(fr_cold_copier *copier) {
    fr_copy *copy = &copier->longs[copier->long_count - 1];
    const size_t bytes = fr_min(BYTES_BETWEEN, copy->size);
    const size_t through = fr_min(copier->bytes_through, copy->size - bytes);
    if (through > 0) {
        fr_prefetch_to_write((uintptr_t)copy->to + WRITE_AHEAD, BYTES_THROUGH);
        fr_prefetch((uintptr_t)copy->from + WRITE_AHEAD, BYTES_THROUGH);
        memcpy(copy->to, copy->from, through);
    }
    *copy = (fr_copy){copy->to + through, copy->from + through, copy->size - through - bytes};
    copier->long_count -= copy->size == 0;
    copier->write_lines(copy->to + copy->size, copy->from + copy->size, bytes, WRITE_AHEAD);
}

static void finish_longest(fr_cold_copier *copier) {
    if (copier->write_lines != NULL) {
        for (const uint32_t count = copier->long_count; copier->long_count == count;) {
            write_longest(copier);
        }
    } else {
        read_long(copier->longs[--copier->long_count]);
    }
}

static FR_NOINLINE void add_long(fr_cold_copier *copier, fr_copy copy) {
    if (copier->long_count == FR_LONG_COPIES) {
        finish_longest(copier);
    }
    uint32_t place = copier->long_count++;
    for (; place > 0 && copier->longs[place - 1].size > copy.size; place--) {
        copier->longs[place] = copier->longs[place - 1];
    }
    copier->longs[place] = copy;
}

/* ---- Both kinds ---- */

/* It takes the place of the oldest, which is made now. */
FR_INLINE void add_short(fr_cold_copier *copier, fr_copy copy) {
    fr_copy *place = &copier->shorts[copier->next_short++ % FR_SHORT_COPIES];
    const fr_copy oldest = *place;
    *place = copy;
    fr_prefetch_for_later((uintptr_t)copy.from, copy.size);
    if (copier->write_lines == NULL) {
        fr_prefetch_for_later((uintptr_t)copy.to, copy.size);
        if (oldest.size > 0) {
            memcpy(oldest.to, oldest.from, oldest.size);
        }
        return;
    }
    if (oldest.size > 0) {
        copier->write_lines(oldest.to, oldest.from, oldest.size, 0);
    }
    if (copier->long_count > 0) {
        write_longest(copier);
    }
}

void fr_cold_copier_begin(fr_cold_copier *copier, bool to_cold) {
    copier->write_lines = to_cold ? write_lines : NULL;
#ifdef FR_WIDE_STORES
    copier->write_lines =
        to_cold && fr_cpu_has(FR_CPU_WIDE_STORES) ? write_wide_lines : copier->write_lines;
#endif
    copier->bytes_through = copier->write_lines == write_lines ? BYTES_THROUGH : 0;
    copier->next_short = 0;
    copier->long_count = 0;
    memset(copier->shorts, 0, sizeof copier->shorts);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is written through `copy` */
void fr_cold_copy(fr_cold_copier *copier, char *to, const char *from, size_t size) {
    fr_copy copy = {to, from, size};
    copy = copier->write_lines != NULL ? copy_edges(copy) : copy;
    if (copy.size > LONGEST_SHORT) {
        add_long(copier, copy);
    } else {
        add_short(copier, copy);
    }
}

void fr_cold_copier_end(fr_cold_copier *copier) {
    for (size_t i = 0; i < FR_SHORT_COPIES; i++) {
        add_short(copier, (fr_copy){0});
    }
    while (copier->long_count > 0) {
        finish_longest(copier);
    }
#if FR_SSE2
    _mm_sfence();
#endif
}
