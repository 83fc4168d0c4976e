#include "rows.h"

#include <stdlib.h>

#include "seeds.h"

typedef struct walk {
    fr_registry *registry;
    row_hash_fn hash_row;
    const void *context;
    uint64_t hash;
} walk;

static void hash_archetype(const fr_archetype_info *info, void *context) {
    walk *w = context;
    fr_entity *entities = calloc(info->entity_count, sizeof *entities);
    assert_non_null(entities);
    const size_t count = fr_archetype_entities(w->registry, info, entities, info->entity_count);
    w->hash = fold(w->hash, count);
    for (size_t row = 0; row < info->entity_count; row++) {
        w->hash = fold(w->hash, w->hash_row(w->registry, entities[row], w->context));
    }
    free(entities);
}

uint64_t hash_rows(fr_registry *registry, row_hash_fn hash_row, const void *context) {
    walk w = {registry, hash_row, context, fr_entity_count(registry)};
    assert_ok(fr_archetype_each(registry, hash_archetype, &w));
    return w.hash;
}
