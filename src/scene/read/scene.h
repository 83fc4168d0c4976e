/* A scene on its way in. Its text is parsed, its prefabs are expanded into nodes, the nodes get
 * their handles, and their values are decoded, all before anything in the world changes. */
#ifndef FR_SCENE_READ_SCENE_H
#define FR_SCENE_READ_SCENE_H

#include "base/json/document.h"
#include "persist/save/scratch.h"
#include "scene/outline.h"

#define FR_RECENT_TYPES 64U

/* What one entry of the text says of a node's components. An instance shares its prefab's. */
typedef struct fr_layer {
    const struct fr_layer *below;
    const fr_token *components; /* NULL: all those of the owner's entity, which is in the world */
    uint32_t owner;             /* the node that it was written for */
} fr_layer;

typedef enum fr_role {
    FR_ROLE_ENTITY,
    FR_ROLE_PREFAB,
    FR_ROLE_OUTSIDE /* part of a prefab that the world has; or node 0 */
} fr_role;

/* Goes with the outline's node of the same number. Node 0 has the resources as its components. */
typedef struct fr_scene_node {
    const fr_layer *layer; /* the topmost */
    const fr_token *entry; /* the latest that describes it; NULL if none does */
    /* Follows from the text alone, and finds the node's entity in a record. It is saved, so it must
     * be the same in every version: a hash of its parent's key and its origin. */
    uint64_t key;
    uint64_t origin; /* where its first entry is in the text, or its original's handle */
    /* A prefab's nodes are consecutive, and so are their copies. */
    uint32_t original;
    uint32_t prefab; /* the root of the one that `original` is in; or a place in `outside` */
    uint32_t size;   /* of a prefab's root: how many nodes it has */
    uint32_t first_value;
    uint16_t value_count;
    uint8_t role;
    bool is_new; /* its entity is yet to be made */
    bool overridden;
} fr_scene_node;

/* A type that the scene uses. */
typedef struct fr_scene_type {
    fr_component *component;
    bool has_defaults;
    bool has_bytes; /* see fr_has_saved_bytes */
    /* While a node is decoded: */
    uint32_t value; /* its place among the values, plus one; 0 if the node lacks it */
    const fr_token *bytes;
} fr_scene_type;

typedef struct fr_scene_value {
    fr_component *component;
    char *data;             /* NULL for a tag, or once the world has taken it over */
    bool unloaded;          /* it has yet to pass through `load`, so `destroy` may not see it */
    bool unedited;          /* so a reload leaves the world's as it is */
    struct fr_patch *patch; /* see scene/reload/patch.h */
} fr_scene_value;

typedef struct fr_scene {
    fr_world *world;
    fr_memory *memory;
    fr_names *names;
    fr_entity parent;
    /* For the text that a reload replaces, of which only the fields are decoded, as far as they
     * still can be. */
    bool is_old;
    fr_scratch scratch;
    fr_document document;

    fr_outline outline;
    FR_ARRAY_OF(fr_scene_node) nodes;
    uint32_t holder; /* the node of the prefab that the whole scene becomes, or 0 */
    fr_directory ids;
    FR_ARRAY_OF(fr_directory) outside; /* for each prefab of the world's: its nodes by entity */
    fr_directory own; /* in a reload: the scene's entities, which are not "the world" */

    FR_ARRAY_OF(fr_scene_type) types;       /* by component */
    fr_directory types_by_name;             /* their indices plus one */
    uint32_t recent_types[FR_RECENT_TYPES]; /* the same, by a quick hash */
    FR_ARRAY_OF(fr_scene_value) values;
} fr_scene;

/* The node under which the world has it. */
static inline uint32_t fr_scene_parent_of(const fr_scene *scene, uint32_t node) {
    const uint32_t parent = scene->outline.nodes.items[node].parent;
    return parent == 0 && scene->nodes.items[node].role == FR_ROLE_ENTITY ? scene->holder : parent;
}

static inline fr_entity fr_scene_entity_of(const fr_scene *scene, uint32_t node) {
    return scene->outline.nodes.items[node].entity;
}

/* Whether the node's entity is alive, or only away. */
static inline bool fr_scene_still_has(const fr_scene *scene, uint32_t node) {
    const fr_entity entity = fr_scene_entity_of(scene, node);
    return fr_is_alive(scene->world->entities, entity) ||
           fr_is_away(scene->world->entities, entity);
}

static inline fr_scene_value *fr_scene_values_of(const fr_scene *scene, uint32_t node) {
    return &scene->values.items[scene->nodes.items[node].first_value];
}

/* For a message about the node as a whole. */
static inline const fr_token *fr_scene_place_of(const fr_scene *scene, uint32_t node) {
    const fr_token *entry = scene->nodes.items[node].entry;
    return entry != NULL ? entry : scene->document.tokens.items;
}

#define fr_scene_refuse(scene, token, ...)                                                         \
    fr_raise_at(&(scene)->document, token, FR_ERROR_FORMAT, __VA_ARGS__)

/* `what` is for the message: "\"children\"". */
static inline fr_result fr_scene_expect(const fr_scene *scene, const fr_token *token,
                                        fr_json_kind kind, const char *what) {
    return token->kind == kind
               ? FR_OK
               : fr_scene_refuse(scene, token, "%s must be %s, and this is %s", what,
                                 fr_json_kind_name(kind), fr_json_kind_name(token->kind));
}

#endif
