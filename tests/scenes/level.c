#include "level.h"

static atomic_int blocks;

int level_blocks(void) {
    return blocks;
}

/* NULL for nothing. With NULL `from`, it is zeroes. */
static void *copy_block(const void *from, size_t size) {
    char *block = size > 0 ? calloc(size + 1, 1) : NULL;
    blocks += block != NULL;
    return block != NULL && from != NULL ? memcpy(block, from, size) : block;
}

static void free_block(void *block) {
    blocks -= block != NULL;
    free(block);
}

char *level_text(const char *text) {
    return text != NULL ? copy_block(text, strlen(text)) : NULL;
}

/* ---- Title and Bag ---- */

static fr_result read_string(void *context, void *member, const fr_json *json) {
    (void)context;
    char **text = member;
    free_block(*text);
    *text = level_text(json->text);
    return FR_OK;
}

static fr_result write_string(void *context, const void *member, fr_json_writer *writer) {
    (void)context;
    const char *text = *(char *const *)member != NULL ? *(char *const *)member : "";
    return fr_json_write_text(writer, NULL, text, strlen(text));
}

static fr_result read_items(void *context, void *member, const fr_json *json) {
    (void)context;
    ItemList *list = member;
    if (json->count > 4) {
        return fr_json_refuse(json, "there is room for four items");
    }
    free_block(list->items);
    *list = (ItemList){copy_block(NULL, json->count * sizeof(Item)), 0};
    const fr_field field = {.kind = FR_FIELD_STRUCT, .type = FR_ID(Item)};
    for (fr_json item = fr_json_first(json); item.kind != 0; item = fr_json_next(&item)) {
        fr_json_read(&item, &field, &list->items[list->count++]);
    }
    return FR_OK;
}

static fr_result write_items(void *context, const void *member, fr_json_writer *writer) {
    (void)context;
    const ItemList *list = member;
    const fr_field field = {.kind = FR_FIELD_STRUCT, .type = FR_ID(Item)};
    fr_json_begin(writer, NULL, FR_JSON_ARRAY);
    for (size_t i = 0; i < list->count; i++) {
        fr_json_write(writer, NULL, &field, &list->items[i]);
    }
    return fr_json_end(writer);
}

static fr_result copy_title(void *context, void *to, const void *from) {
    (void)context;
    ((Title *)to)->text = level_text(((const Title *)from)->text);
    return FR_OK;
}

static void destroy_title(void *context, void *value) {
    (void)context;
    free_block(((Title *)value)->text);
}

static fr_result copy_bag(void *context, void *to, const void *from) {
    (void)context;
    const Bag *bag = from;
    const size_t count = bag->list.count;
    *(Bag *)to = (Bag){bag->gold,
                       level_text(bag->note),
                       {copy_block(bag->list.items, count * sizeof(Item)), count}};
    return FR_OK;
}

static void destroy_bag(void *context, void *value) {
    (void)context;
    free_block(((Bag *)value)->note);
    free_block(((Bag *)value)->list.items);
}

/* ---- Script ---- */

static fr_result save_script(void *context, const void *value, fr_writer *writer) {
    (void)context;
    const Script *script = value;
    return fr_writer_put(writer, script->code, script->length);
}

static fr_result load_script(void *context, void *value, const void *bytes, size_t size) {
    (void)context;
    Script *script = value;
    if (size != script->length) {
        return FR_ERROR_USER;
    }
    script->code = copy_block(bytes, size);
    return FR_OK;
}

static fr_result copy_script(void *context, void *to, const void *from) {
    const Script *script = from;
    *(Script *)to = *script;
    return load_script(context, to, script->code, script->length);
}

static void destroy_script(void *context, void *value) {
    (void)context;
    const Script *script = value;
    if ((script->length > 0) != (script->code != NULL)) {
        abort();
    }
    free_block(script->code);
}

fr_registry *level_register(fr_registry *registry) {
#ifdef FR_PORTABLE
    /* Without static constructors, a type is known only once it has been named. */
    (void)(FR_ID(Point) + FR_ID(Turret) + FR_ID(Owner) + FR_ID(Brain) + FR_ID(Route) +
           FR_ID(Numbers) + FR_ID(Weather) + FR_ID(Vehicle) + FR_ID(Blob) + FR_ID(Item));
#endif
    const fr_component_desc components[] = {{FR_ID(Title), copy_title, .destroy = destroy_title},
                                            {FR_ID(Bag), copy_bag, .destroy = destroy_bag},
                                            {FR_ID(Script), copy_script, .destroy = destroy_script},
                                            {FR_ID(Burning), .sparse = true},
                                            {FR_ID(Sprite), .local = true}};
    const fr_text_member title = {NULL, 0, FR_JSON_STRING, read_string, write_string};
    const fr_text_member bag[] = {
        {"note", offsetof(Bag, note), FR_JSON_STRING, read_string, write_string},
        {"items", offsetof(Bag, list), FR_JSON_ARRAY, read_items, write_items}};
    const fr_field gold = FR_FIELD(Bag, gold);
    const fr_field script[] = {FR_FIELD(Script, length), FR_FIELD(Script, speed)};
    const fr_layout_desc layouts[] = {{FR_ID(Health), .defaults = &(Health){0, 5}},
                                      {FR_ID(Title), .text_members = &title, 1},
                                      {FR_ID(Bag), &gold, 1, .text_members = bag, 2},
                                      {FR_ID(Script), script, 2, .save = save_script, load_script}};
    for (size_t i = 0; i < COUNT_OF(components); i++) {
        assert_ok(fr_component_register(registry, &components[i]));
    }
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        assert_ok(fr_layout_register(registry, &layouts[i]));
    }
    return registry;
}

/* ---- Short ways ---- */

const char *json(const char *quoted) {
    static char text[1 << 17];
    const size_t size = strlen(quoted) + 1;
    assert_true(size <= sizeof text);
    for (size_t i = 0; i < size; i++) {
        text[i] = (char)(quoted[i] == '\'' ? '"' : quoted[i]);
    }
    return text;
}

fr_result load_with(fr_registry *registry, const char *quoted, fr_scene_desc desc) {
    return fr_scene_load(registry, json(quoted), strlen(quoted), &desc);
}

fr_result load(fr_registry *registry, const char *quoted) {
    return load_with(registry, quoted, (fr_scene_desc){.name = "level"});
}

fr_result reload(fr_registry *registry, const char *quoted) {
    return fr_scene_reload(registry, "level", json(quoted), strlen(quoted));
}

fr_entity at(fr_registry *registry, const char *path) {
    const fr_entity entity = fr_entity_find(registry, FR_NO_ENTITY, path);
    if (entity == FR_NO_ENTITY) {
        fail_msg("there is no %s; the last error was: %s", path, fr_last_error_message());
    }
    return entity;
}

void assert_written(fr_registry *registry, const fr_scene_write_desc *desc, const char *expected) {
    fr_bytes text;
    assert_ok(fr_scene_write(registry, desc, &text));
    assert_string_equal(text.data, expected);
    assert_int_equal(text.size, strlen(expected));
    fr_bytes_release(registry, &text);
}

fr_bytes read_scene_file(const char *path) {
    const size_t most = 1 << 20;
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    char *bytes = calloc(most, 1);
    assert_non_null(bytes);
    const size_t size = fread(bytes, 1, most, file);
    fclose(file);
    assert_true(size < most);
    return (fr_bytes){bytes, size};
}
