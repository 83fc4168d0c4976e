/* Freyr's `scene`. */
#include "with_freyr.h"

#include "os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct loading {
    world base;
    char *text;
    size_t size;
} loading;

static world *open_loading(const scene *setup) {
    loading *self = os_allocate(1, sizeof(*self));
    world *source = freyr_open_with_handles(setup);
    freyr_describe_components(source->registry);
    for (size_t i = 0; setup->named && i < setup->entities; i++) {
        char name[32];
        snprintf(name, sizeof name, "unit%u", (unsigned)i);
        fr_entity_set_name(source->registry, source->handles[i], name);
    }
    fr_bytes text;
    fr_scene_write(source->registry, NULL, &text);
    self->text = memcpy(os_allocate(text.size, 1), text.data, text.size);
    self->size = text.size;
    fr_bytes_release(source->registry, &text);
    freyr_close(source);
    world *base = freyr_open_empty(setup);
    self->base = *base;
    free(base);
    freyr_describe_components(self->base.registry);
    return &self->base;
}

static void run_load(world *base) {
    const loading *self = (loading *)base;
    fr_scene_load(base->registry, self->text, self->size, NULL);
}

static void close_loading(world *base) {
    free(((loading *)base)->text);
    freyr_close(base);
}

const job freyr_scene = {open_loading, NULL, run_load, freyr_digest, close_loading};
