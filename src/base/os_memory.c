/* The default allocator. */
#define _GNU_SOURCE /* NOLINT: for madvise and mremap, and POSIX under strict C11 */

#include "base/os.h"

#include <stdlib.h>

#include "base/bytes.h"

#ifdef _WIN32

#include <malloc.h>

void *fr_os_allocate(size_t size, size_t alignment) {
    return _aligned_malloc(size, alignment);
}

void fr_os_release(void *memory, size_t size) {
    (void)size;
    _aligned_free(memory);
}

#else

/* Emscripten has no pages to map, and cannot unmap part of a block. */
#ifdef __EMSCRIPTEN__
#define MAPS_PAGES false
#else
#define MAPS_PAGES true
#endif

#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)
/* A multiple of every page size in use. */
#define PAGE ((size_t)64 << 10)

static size_t mapped_size(size_t size) {
    return fr_align_up(size, PAGE);
}

/* Maps a huge page more than asked for, and unmaps what lies around the aligned part. */
static void *map_aligned(size_t size) {
    char *mapped =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) { /* NOLINT: the OS's macro casts an integer */
        return NULL;
    }
    const size_t before = fr_align_up((uintptr_t)mapped, HUGE_PAGE) - (uintptr_t)mapped;
    if (before > 0) {
        munmap(mapped, before);
    }
    munmap(mapped + before + size, HUGE_PAGE - before);
#ifdef MADV_HUGEPAGE
    madvise(mapped + before, size, MADV_HUGEPAGE);
#endif
    return mapped + before;
}

void *fr_os_allocate(size_t size, size_t alignment) {
    if (MAPS_PAGES && size >= HUGE_PAGE) {
        return map_aligned(mapped_size(size));
    }
    void *memory = NULL;
    return posix_memalign(&memory, fr_max(alignment, sizeof memory), size) == 0 ? memory : NULL;
}

void fr_os_release(void *memory, size_t size) {
    if (MAPS_PAGES && size >= HUGE_PAGE) {
        munmap(memory, mapped_size(size));
    } else {
        free(memory);
    }
}

#endif

/* ThreadSanitizer does not follow pages that move. */
void *fr_os_resize(void *memory, size_t size, size_t new_size) {
#if defined(__linux__) && !FR_TSAN
    if (size >= HUGE_PAGE && new_size >= HUGE_PAGE) {
        void *moved = mremap(memory, mapped_size(size), mapped_size(new_size), MREMAP_MAYMOVE);
        return moved != MAP_FAILED ? moved : NULL; /* NOLINT: the OS's macro casts an integer */
    }
#else
    (void)memory;
    (void)size;
    (void)new_size;
#endif
    return NULL;
}
