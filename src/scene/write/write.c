#include "scene/write/write.h"

#include "base/json/parser.h"
#include "persist/save/encode.h"
#include "scene/write/component.h"
#include "scene/write/draft.h"
#include "world/storage/values.h"

/* Deeper lines are indented no further, or a chain would take room by the square of its length. */
#define MOST_INDENTS 40U

/* An array or object that has one item a line. It is opened when it gets its first. */
typedef struct block {
    struct block *outer;
    const char *key; /* in the outer one; NULL in an array */
    const char *brackets;
    uint32_t depth;
    bool opened;
} block;

static block block_in(block *outer, const char *key, const char *brackets) {
    return (block){outer, key, brackets, outer->depth + 1, false};
}

static void start_line(fr_json_writer *writer, uint32_t depth) {
    const size_t spaces = 2 * fr_min(depth, MOST_INDENTS);
    char *line = fr_writer_extend(&writer->text, spaces + 1);
    if (line != NULL) {
        *line = '\n';
        memset(line + 1, ' ', spaces);
    }
}

static void start_item(fr_json_writer *writer, block *within) {
    if (!within->opened && within->outer != NULL) {
        start_item(writer, within->outer);
    }
    if (!within->opened && within->key != NULL) {
        fr_output_key(writer, within->key);
    }
    fr_writer_append(&writer->text, within->opened ? "," : within->brackets, 1);
    within->opened = true;
    start_line(writer, within->depth);
}

static void close_block(fr_json_writer *writer, const block *closed) {
    if (closed->opened) {
        start_line(writer, closed->depth - 1);
        fr_output_put(writer, closed->brackets + 1);
    }
}

static void write_value(fr_draft *draft, block *within, const fr_component *component,
                        const char *value) {
    draft->component = component;
    start_item(&draft->writer, within);
    fr_output_component(&draft->writer, component, value);
}

static void write_components(fr_draft *draft, block *entry, uint32_t node, bool in_prefabs) {
    const fr_component_manager *components = draft->writer.components;
    const fr_entity entity = draft->outline.nodes.items[node].entity;
    const fr_archetype *archetype = fr_archetype_holding(components, entity);
    const fr_link *sparse = fr_sparse_may_hold(components, fr_index_of(entity))
                                ? fr_sparse_types_of(components, fr_index_of(entity))
                                : NULL;
    block all = block_in(entry, "components", "{}");
    draft->node = node;
    for (uint32_t column = 1; column <= archetype->type_count || sparse != NULL;) {
        const fr_component *next = sparse != NULL ? fr_sparse_listed(sparse) : NULL;
        if (column <= archetype->type_count &&
            (next == NULL || fr_name_precedes(archetype->columns[column].component, next))) {
            next = archetype->columns[column++].component;
        } else {
            sparse = sparse->next;
        }
        if (!next->transient && !(in_prefabs && next->type->hides == FR_HIDES_PREFAB)) {
            write_value(draft, &all, next, fr_value_of(components, entity, next));
        }
    }
    close_block(&draft->writer, &all);
}

static void write_entry(fr_draft *draft, block *list, uint32_t node, bool in_prefabs) {
    fr_json_writer *writer = &draft->writer;
    const fr_draft_node *nodes = draft->nodes.items;
    const char *name = draft->outline.nodes.items[node].name;
    block entry = block_in(list, NULL, "{}");
    if (name != NULL) {
        start_item(writer, &entry);
        fr_output_key(writer, "name");
        fr_output_string(writer, name, strlen(name));
    }
    if (nodes[node].id != 0) {
        start_item(writer, &entry);
        fr_output_format(writer, "\"id\": \"%u\"", nodes[node].id);
    }
    write_components(draft, &entry, node, in_prefabs);
    block children = block_in(&entry, "children", "[]");
    for (uint32_t child = node + 1; child < nodes[node].end; child = nodes[child].end) {
        write_entry(draft, &children, child, in_prefabs);
    }
    close_block(writer, &children);
    close_block(writer, &entry);
    if (!entry.opened) {
        start_item(writer, list);
        fr_output_put(writer, "{}");
    }
}

static void write_roots(fr_draft *draft, block *top, bool prefabs) {
    block list = block_in(top, prefabs ? "prefabs" : "entities", "[]");
    for (uint32_t i = 1; i < draft->nodes.count; i = draft->nodes.items[i].end) {
        if (draft->nodes.items[i].listed_as_prefab == prefabs) {
            write_entry(draft, &list, i, prefabs);
        }
    }
    close_block(&draft->writer, &list);
}

static fr_result write_draft(fr_draft *draft, const fr_resources *resources, fr_bytes *text) {
    fr_json_writer *writer = &draft->writer;
    fr_output_open(writer, resources->store.world->components);
    writer->put_handle = fr_draft_put_handle;
    block top = {.brackets = "{}", .depth = 1};
    if (draft->desc->schema != NULL) {
        start_item(writer, &top);
        fr_output_put(writer, "\"$schema\": ");
        fr_output_string(writer, draft->desc->schema, strlen(draft->desc->schema));
    }
    block all = block_in(&top, "resources", "{}");
    size_t place = 0;
    draft->node = 0;
    for (const fr_resource *each;
         draft->desc->entities == NULL && (each = fr_resources_next(resources, &place)) != NULL;) {
        write_value(draft, &all, each->component, each->value);
    }
    close_block(writer, &all);
    write_roots(draft, &top, true);
    write_roots(draft, &top, false);
    close_block(writer, &top);
    fr_output_put(writer, top.opened ? "\n" : "{}\n");
    if (writer->failure == FR_OK && writer->text.failure == FR_OK) {
        writer->failure =
            fr_document_check_size("the scene", writer->text.bytes.count - FR_BYTES_PREFIX);
    }
    return fr_output_close(writer, text);
}

/* In the order of the text, which a load keeps. */
static void number_ids(fr_draft *draft) {
    uint32_t count = 0;
    for (int prefabs = 1; prefabs >= 0; prefabs--) {
        fr_draft_node *nodes = draft->nodes.items;
        for (uint32_t root = 1; root < draft->nodes.count; root = nodes[root].end) {
            for (uint32_t i = root; nodes[root].listed_as_prefab == prefabs && i < nodes[root].end;
                 i++) {
                nodes[i].id = nodes[i].id != 0 ? ++count : 0;
            }
        }
    }
}

fr_result fr_scene_write_text(fr_names *names, const fr_resources *resources,
                              const fr_scene_write_desc *desc, fr_bytes *text) {
    if (desc->entities == NULL && desc->entity_count > 0) {
        return fr_null_argument("entities");
    }
    fr_draft draft = {.names = names, .desc = desc};
    fr_result result = fr_draft_outline(&draft);
    result = result != FR_OK ? result : write_draft(&draft, resources, text);
    if (result == FR_OK && draft.lacked_ids) {
        fr_save_release(&names->store.world->env->memory, *text);
        *text = (fr_bytes){0};
        number_ids(&draft);
        result = write_draft(&draft, resources, text);
    }
    fr_draft_release(&draft);
    return result;
}
