#include "scene/reload/spelling.h"

#include "scene/read/fields.h"
#include "scene/read/references.h"

/* NULL if the text leaves it out. */
static const fr_token *token_at(const fr_document *document, const fr_token *value,
                                const fr_key_path *path) {
    const fr_token *outer = path != NULL ? token_at(document, value, path->outer) : NULL;
    if (outer == NULL) {
        return path == NULL ? value : NULL;
    }
    if (path->key != NULL) {
        return fr_token_member(document, outer, path->key);
    }
    if (outer->kind != FR_JSON_ARRAY || path->item >= outer->size) {
        return NULL;
    }
    const fr_token *item = outer + 1;
    for (size_t i = 0; i < path->item; i++) {
        item = fr_token_after(item);
    }
    return item;
}

fr_spelling fr_spelling_of(fr_scene_version version, const fr_key_path *path) {
    const fr_scene *scene = version.scene;
    const fr_document *document = &scene->document;
    for (const fr_layer *layer = scene->nodes.items[version.node].layer; layer != NULL;
         layer = layer->below) {
        if (layer->components == NULL) {
            return (fr_spelling){NULL, layer->owner, fr_scene_entity_of(scene, layer->owner)};
        }
        const fr_token *value =
            fr_token_member(document, layer->components, version.value->component->type->name);
        if (value != NULL && value->kind == FR_JSON_NULL) {
            break;
        }
        const fr_token *token = token_at(document, value, path);
        if (token != NULL) {
            return (fr_spelling){token, layer->owner, fr_token_hash(document, token, NULL)};
        }
    }
    return (fr_spelling){0};
}

static fr_entity entity_at_path(fr_scene_version version, uint32_t owner, const char *path) {
    fr_trail trail;
    fr_entity entity;
    fr_scene_find(version.scene, version.node, owner, path, &trail, &entity);
    return entity;
}

bool fr_is_respelt(fr_scene_version old, fr_scene_version edited, const fr_key_path *path) {
    const fr_spelling before = fr_spelling_of(old, path);
    const fr_spelling now = fr_spelling_of(edited, path);
    bool differs = before.hash != now.hash;
    for (const fr_token *at = now.token; !differs && at != NULL && at < fr_token_after(now.token);
         at++) {
        const char *text = fr_token_text(&edited.scene->document, at);
        differs =
            at->kind == FR_JSON_STRING && at->span == FR_TOKEN_IS_PATH &&
            entity_at_path(old, before.owner, text) != entity_at_path(edited, now.owner, text);
    }
    return differs;
}
