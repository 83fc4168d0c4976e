/* The hierarchy outside a registry: its part of the table in world/store.h. */
#ifndef FR_STORES_HIERARCHY_LINK_IMAGE_H
#define FR_STORES_HIERARCHY_LINK_IMAGE_H

#include "persist/compare/difference.h"
#include "persist/compare/hasher.h"
#include "persist/save/encoder.h"
#include "persist/save/loader.h"
#include "persist/snapshot/transfer.h"
#include "stores/hierarchy/links.h"

typedef struct fr_node_pair {
    fr_node_id parent;
    fr_node_id child;
} fr_node_pair;

/* A snapshot has the nodes. A save gives links, which are attached in order. */
typedef struct fr_link_image {
    fr_store_image image;
    fr_image_column nodes;
    uint64_t version; /* of the hierarchy, when the two were last equal */
    FR_ARRAY_OF(fr_node_pair) links;
    fr_node_id last_linked;
    fr_entity_array orphans; /* of a part that returns: those whose parents have died */
} fr_link_image;

fr_result fr_links_plan_take(fr_store *store, fr_store_image *image, const fr_transfer *how);
void fr_links_take(fr_store *store, fr_store_image *image, const fr_transfer *how);
fr_result fr_links_plan_restore(fr_store *store, fr_store_image *image, const fr_transfer *how);
void fr_links_restore(fr_store *store, fr_store_image *image, const fr_transfer *how);
void fr_links_release_image(fr_store_image *image, fr_memory *memory, fr_env *env);

fr_result fr_links_hash(const fr_store *store, fr_hasher *hasher);
fr_result fr_links_hash_image(const fr_store_image *image, fr_hasher *hasher);
bool fr_links_differ(const fr_store *first, const fr_store *second, fr_comparison *state);

fr_result fr_links_write(const fr_store *store, fr_encoder *encoder);
fr_result fr_links_write_part(const fr_store *store, fr_encoder *encoder);
void fr_links_parse(fr_cursor *cursor, const fr_save *save, fr_section *section);
fr_result fr_links_read(const fr_store *store, const fr_section *section, fr_loader *loader,
                        fr_store_image *image);
void fr_links_after_return(fr_store *store, const fr_store_image *image, const fr_save *part);

#endif
