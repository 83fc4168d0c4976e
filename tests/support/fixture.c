#include "fixture.h"

#include <stdlib.h>
#include <string.h>

#include "findings.h"

/* Kept just before each block, so that any alignment works with plain malloc. */
typedef struct block_header {
    void *base;
    size_t size;
} block_header;

static void *heap_allocate(void *context, size_t size, size_t alignment) {
    test_heap *heap = context;
    const size_t attempt = atomic_fetch_add_explicit(&heap->allocations, 1, memory_order_relaxed);
    const uint64_t beyond_any_test = (uint64_t)1 << 36;
    if (attempt + 1 == atomic_load_explicit(&heap->fail_at, memory_order_relaxed) ||
        atomic_load_explicit(&heap->fail_all, memory_order_relaxed) || size > beyond_any_test) {
        return NULL;
    }
    char *base = malloc(sizeof(block_header) + alignment - 1 + size);
    if (base == NULL) {
        return NULL;
    }
    char *memory = base + sizeof(block_header);
    memory += (alignment - (uintptr_t)memory % alignment) % alignment;
    memcpy(memory - sizeof(block_header), &(block_header){base, size}, sizeof(block_header));
    atomic_fetch_add_explicit(&heap->outstanding, size, memory_order_relaxed);
    return memory;
}

static void heap_release(void *context, void *memory, size_t size) {
    test_heap *heap = context;
    block_header header;
    memcpy(&header, (char *)memory - sizeof header, sizeof header);
    /* A release with the wrong size stays outstanding, and so fails the test. */
    if (header.size == size) {
        atomic_fetch_sub_explicit(&heap->outstanding, size, memory_order_relaxed);
    }
    free(header.base);
}

fr_allocator test_heap_allocator(test_heap *heap) {
    return (fr_allocator){heap_allocate, heap_release, heap};
}

static void count_error(void *context, fr_result result, const char *message) {
    fixture *f = context;
    findings_note(result, message);
    atomic_fetch_add_explicit(&f->errors, 1, memory_order_relaxed);
}

fr_registry_desc fixture_watch(fixture *f, fr_registry_desc desc) {
    desc.allocator = test_heap_allocator(&f->heap);
    desc.on_error = count_error;
    desc.error_context = f;
    return desc;
}

fr_registry *fixture_open(fixture *f, fr_registry_desc desc) {
    memset(f, 0, sizeof *f);
    desc = fixture_watch(f, desc);
    f->registry = fr_registry_create(&desc);
    assert_non_null(f->registry);
    return f->registry;
}

void fixture_close(fixture *f) {
    fr_registry_destroy(f->registry);
    f->registry = NULL;
    assert_int_equal(atomic_load(&f->heap.outstanding), 0);
}

void check_last_error(fr_result expected, const char *text, const char *file, int line) {
    if (fr_last_error() != expected || strstr(fr_last_error_message(), text) == NULL) {
        fail_msg("%s:%d: expected %s with \"%s\", got %s: %s", file, line, fr_result_name(expected),
                 text, fr_result_name(fr_last_error()), fr_last_error_message());
    }
}

uint64_t hash_of(fr_registry *registry) {
    uint64_t hash = 0;
    assert_ok(fr_world_hash(registry, &hash));
    return hash;
}

uint64_t test_random(uint64_t *state) {
    *state += 0x9e3779b97f4a7c15U;
    uint64_t mixed = *state;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31);
}

uint32_t test_random_below(uint64_t *state, uint32_t bound) {
    return (uint32_t)(((test_random(state) >> 32) * bound) >> 32);
}

uint32_t test_scale(void) {
    const char *text = getenv("FREYR_TEST_SCALE");
    const unsigned long scale = text != NULL ? strtoul(text, NULL, 10) : 1;
    return scale > 0 ? (uint32_t)scale : 1;
}
