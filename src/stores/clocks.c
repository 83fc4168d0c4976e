#include "stores/clocks.h"

#include <math.h>

#include "base/text.h"
#include "persist/save/encoder.h"
#include "persist/save/loader.h"
#include "persist/snapshot/transfer.h"

/* A name of one letter, and the seconds. */
#define LEAST_SAVED_BYTES (2 + sizeof(double))

typedef struct held_clock {
    fr_pipeline_id id;
    size_t name_at; /* in `names` */
    double seconds;
} held_clock;

typedef struct clocks_image {
    fr_store_image image;
    FR_ARRAY_OF(held_clock) clocks; /* in running order */
    FR_ARRAY_OF(char) names;
} clocks_image;

typedef struct saved_clock {
    const char *name;
    double seconds;
} saved_clock;

static const fr_system_manager *systems_of(const fr_store *store) {
    return ((const fr_clocks *)store)->systems;
}

typedef struct clock_name {
    char text[32];
} clock_name;

/* A default name has the pipeline's id in it, which other pipelines shift. A simulation's must be
 * the same on every peer. */
static const char *name_of(const fr_system_manager *systems, size_t index, clock_name *room) {
    const fr_pipeline *pipeline = systems->pipelines.items[index];
    if (pipeline->named || !pipeline->simulation) {
        return pipeline->name;
    }
    fr_text text = fr_text_over(room->text, sizeof room->text);
    fr_text_add(&text, "fr.Simulation %u", fr_simulation_namesakes(systems, index) + 1);
    return room->text;
}

/* ---- Images ---- */

/* False if there is no memory. */
static bool add_clock(clocks_image *held, fr_memory *memory, fr_pipeline_id id, const char *name,
                      double seconds) {
    const size_t name_at = held->names.count;
    const size_t name_size = strlen(name) + 1;
    if (!FR_RESERVE(memory, &held->clocks, held->clocks.count + 1) ||
        !FR_EXTEND(memory, &held->names, name_at + name_size)) {
        return false;
    }
    memcpy(held->names.items + name_at, name, name_size);
    held->clocks.items[held->clocks.count++] = (held_clock){id, name_at, seconds};
    return true;
}

static fr_result plan_take(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    const fr_system_manager *systems = systems_of(store);
    clocks_image *held = (clocks_image *)image;
    const size_t count = how->without_time ? 0 : systems->pipelines.count;
    size_t name_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        name_bytes += strlen(name_of(systems, i, &(clock_name){0})) + 1;
    }
    return FR_RESERVE(how->image->memory, &held->clocks, count) &&
                   FR_RESERVE(how->image->memory, &held->names, name_bytes)
               ? FR_OK
               : fr_no_memory();
}

static void take(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    const fr_system_manager *systems = systems_of(store);
    clocks_image *held = (clocks_image *)image;
    held->clocks.count = 0;
    held->names.count = 0;
    for (size_t i = 0; !how->without_time && i < systems->pipelines.count; i++) {
        const fr_pipeline *pipeline = systems->pipelines.items[i];
        add_clock(held, how->image->memory, pipeline->id, name_of(systems, i, &(clock_name){0}),
                  pipeline->accumulator);
    }
}

/* NULL if the image has none for the pipeline at that index. Without a name it goes by id. */
static const held_clock *clock_for(const clocks_image *held, const fr_system_manager *systems,
                                   size_t index, const char *name) {
    const fr_pipeline *pipeline = systems->pipelines.items[index];
    size_t namesakes = 0;
    for (size_t i = 0; name != NULL && i < index; i++) {
        namesakes += strcmp(name_of(systems, i, &(clock_name){0}), name) == 0;
    }
    for (size_t i = 0; i < held->clocks.count; i++) {
        const held_clock *each = &held->clocks.items[i];
        const bool fits = name == NULL ? each->id.value == pipeline->id.value
                                       : strcmp(held->names.items + each->name_at, name) == 0;
        if (fits && namesakes-- == 0) {
            return each;
        }
    }
    return NULL;
}

/* The simulation's store then says which of its pipelines are enabled, and clears the others'. */
static void restore(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    const fr_system_manager *systems = systems_of(store);
    const clocks_image *held = (clocks_image *)image;
    for (size_t i = 0; !how->merges && i < systems->pipelines.count; i++) {
        fr_pipeline *pipeline = systems->pipelines.items[i];
        clock_name room;
        const char *name = how->same_origin ? NULL : name_of(systems, i, &room);
        const held_clock *found = clock_for(held, systems, i, name);
        /* A simulation that was registered anew has another id, and its state goes by name. */
        if (found == NULL && name == NULL && pipeline->simulation) {
            found = clock_for(held, systems, i, name_of(systems, i, &room));
        }
        /* It may have been saved before the game made it a simulation. */
        if (found == NULL && name == room.text) {
            found = clock_for(held, systems, i, pipeline->name);
        }
        if (found != NULL && (pipeline->enabled || pipeline->simulation)) {
            pipeline->accumulator = found->seconds;
        }
    }
}

static void release_image(fr_store_image *image, fr_memory *memory, fr_env *env) {
    (void)env;
    FR_RELEASE_ARRAY(memory, &((clocks_image *)image)->clocks);
    FR_RELEASE_ARRAY(memory, &((clocks_image *)image)->names);
}

/* ---- Saves ---- */

static fr_result write_section(const fr_store *store, fr_encoder *encoder) {
    const fr_system_manager *systems = systems_of(store);
    fr_put_u32(&encoder->writer, systems->pipelines.count);
    for (size_t i = 0; i < systems->pipelines.count; i++) {
        const fr_pipeline *pipeline = systems->pipelines.items[i];
        fr_put_name(&encoder->writer, name_of(systems, i, &(clock_name){0}));
        fr_writer_append(&encoder->writer, &pipeline->accumulator, sizeof(double));
    }
    return FR_OK;
}

static void parse_section(fr_cursor *cursor, const fr_save *save, fr_section *section) {
    (void)save;
    section->count = fr_cursor_count(cursor, LEAST_SAVED_BYTES, "pipelines");
    saved_clock *clocks = fr_cursor_allocate(cursor, section->count, sizeof *clocks);
    section->items = clocks;
    for (uint32_t i = 0; i < section->count && fr_cursor_ok(cursor); i++) {
        clocks[i].name = fr_cursor_name(cursor);
        const uint64_t bits = fr_cursor_u64(cursor);
        memcpy(&clocks[i].seconds, &bits, sizeof bits);
        if (!isfinite(clocks[i].seconds) || clocks[i].seconds < 0) {
            fr_cursor_fail(cursor, "the time of pipeline \"%s\" is negative or not finite",
                           clocks[i].name);
        }
    }
}

static fr_result read_section(const fr_store *store, const fr_section *section, fr_loader *loader,
                              fr_store_image *image) {
    (void)store;
    const saved_clock *clocks = section->items;
    for (uint32_t i = 0; i < section->count; i++) {
        if (!add_clock((clocks_image *)image, loader->image.memory, (fr_pipeline_id){0},
                       clocks[i].name, clocks[i].seconds)) {
            return fr_no_memory();
        }
    }
    return FR_OK;
}

const fr_store_type fr_clocks_store = {
    .image_size = sizeof(clocks_image),
    .plan_take = plan_take,
    .take = take,
    .restore = restore,
    .release_image = release_image,
    .section = "TIME",
    .write = write_section,
    .parse = parse_section,
    .read = read_section,
};
