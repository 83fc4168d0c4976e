/* Text members: nested values, and hooks or descriptions that are wrong. */
#include "level.h"

/* Spelt as an object of its counts, by names that no description knows. */
typedef struct Tally {
    char keys[2][8];
    double counts[2];
    size_t size;
} Tally;
FR_TYPE(Tally);

static const fr_field one_double = {.kind = FR_FIELD_FLOAT, .size = sizeof(double)};

static fr_result read_tally(void *context, void *member, const fr_json *json) {
    (void)context;
    Tally *tally = member;
    *tally = (Tally){0};
    for (fr_json item = fr_json_first(json); item.kind != 0; item = fr_json_next(&item)) {
        if (tally->size == 2) {
            return FR_ERROR_USER;
        }
        snprintf(tally->keys[tally->size], sizeof *tally->keys, "%s", item.key);
        fr_json_read(&item, &one_double, &tally->counts[tally->size++]);
    }
    return FR_OK;
}

typedef enum mistake {
    NO_MISTAKE,
    WRITES_NOTHING,
    WRITES_TWO,
    LEAVES_OPEN,
    ENDS_TWICE,
    OMITS_KEY,
    BAD_FIELD,
    BAD_KIND,
    MISTAKES
} mistake;

static fr_result write_tally(void *context, const void *member, fr_json_writer *writer) {
    const Tally *tally = member;
    const mistake made = *(const mistake *)context;
    if (made == WRITES_NOTHING) {
        return FR_OK;
    }
    fr_json_begin(writer, NULL, made == BAD_KIND ? FR_JSON_STRING : FR_JSON_OBJECT);
    for (size_t i = 0; i < tally->size; i++) {
        fr_json_write(writer, made == OMITS_KEY ? NULL : tally->keys[i],
                      made == BAD_FIELD ? &(fr_field){.kind = FR_FIELD_FLOAT} : &one_double,
                      &tally->counts[i]);
    }
    for (int i = made == LEAVES_OPEN; i < 1 + (made == ENDS_TWICE); i++) {
        fr_json_end(writer);
    }
    if (made == WRITES_TWO) {
        fr_json_write_text(writer, NULL, NULL, 0);
    }
    return FR_OK;
}

static const fr_text_member tally_member = {NULL, 0, FR_JSON_OBJECT, read_tally, write_tally};

static void hooks_read_and_write_objects(fr_registry *r) {
    mistake made = NO_MISTAKE;
    assert_ok(fr_layout_register(
        r, &(fr_layout_desc){FR_ID(Tally), .context = &made, .text_members = &tally_member, 1}));
    assert_ok(load(r, "{'resources': {'Tally': {'$no': 1, '\\u0024a': 0.5, 'b': 'inf'}}}"));
    assert_string_equal(FR_RESOURCE(r, Tally)->keys[0], "$a");
    assert_written(
        r, NULL, json("{\n  'resources': {\n    'Tally': {'\\u0024a': 0.5, 'b': 'inf'}\n  }\n}\n"));
    assert_result(reload(r, "{'resources': {'Tally': {'a': true}}}"), FR_ERROR_FORMAT);
    assert_last_error(FR_ERROR_FORMAT, "level:1:31: Tally.a must be a number");
    assert_result(reload(r, "{'resources': {'Tally': {'a': 1, 'b': 1, 'c': 1}}}"), FR_ERROR_USER);
    assert_last_error(FR_ERROR_USER, "1:25: the `read` hook of Tally returned FR_ERROR_USER");
    for (made = WRITES_NOTHING; made < MISTAKES; made++) {
        assert_result(fr_scene_write(r, NULL, NULL), FR_ERROR_ARGUMENT);
    }
}

static void descriptions_are_checked_and_copied(fr_registry *r) {
    const fr_field size = FR_FIELD(Tally, size);
    char name[] = "counts";
    fr_text_member members[] = {{name, 0, 0, read_tally, write_tally},
                                {"size", 0, 0, read_tally, write_tally}};
    fr_layout_desc desc = {FR_ID(Tally), &size, 1, .text_members = members, 2};
    assert_result(fr_layout_register(r, &desc), FR_ERROR_ARGUMENT);
    members[1].name = NULL;
    assert_result(fr_layout_register(r, &desc), FR_ERROR_ARGUMENT);
    members[1] = (fr_text_member){"other", sizeof(Tally), 0, read_tally, write_tally};
    assert_result(fr_layout_register(r, &desc), FR_ERROR_ARGUMENT);
    members[1] = (fr_text_member){"other", 0, 0, read_tally, NULL};
    assert_result(fr_layout_register(r, &desc), FR_ERROR_ARGUMENT);
    desc.text_member_count = 1;
    assert_ok(fr_layout_register(r, &desc));
    name[0] = 'm';
    assert_true(fr_layout_get(r, FR_ID(Tally), &desc));
    assert_string_equal(desc.text_members->name, "counts");
}

/* Its one text member is ["a word", "a path"]. */
typedef struct Order {
    char word[8];
    fr_entity target;
} Order;
FR_TYPE(Order);

static fr_result read_order(void *context, void *member, const fr_json *json) {
    (void)context;
    const fr_json word = fr_json_first(json);
    const fr_json path = fr_json_next(&word);
    snprintf(((Order *)member)->word, sizeof(char[8]), "%s", word.text);
    return fr_json_read(&path, &(fr_field){.kind = FR_FIELD_ENTITY}, &((Order *)member)->target);
}

static void a_reload_follows_the_paths_that_a_hook_has_read(fr_registry *r) {
    const fr_text_member whole = {NULL, 0, FR_JSON_ARRAY, read_order, write_tally};
    assert_ok(fr_layout_register(r, &(fr_layout_desc){FR_ID(Order), .text_members = &whole, 1}));
#define ORDER_AMONG(entities) "{'resources': {'Order': ['go', 'gate']}, 'entities': [" entities "]}"
    assert_ok(load(r, ORDER_AMONG("{'name': 'gate', 'id': '1'}, {'name': 'go', 'id': '2'}")));
    FR_RESOURCE_MUT(r, Order)->word[0] = 'n';
    assert_ok(reload(r, ORDER_AMONG("{'name': 'gate', 'id': '1'}, {'id': '2'}")));
    assert_string_equal(FR_RESOURCE(r, Order)->word, "no");
    const fr_entity before = FR_RESOURCE(r, Order)->target;
    assert_ok(reload(r, ORDER_AMONG("{'id': '1'}, {'name': 'gate', 'id': '2'}")));
    assert_int_not_equal(FR_RESOURCE(r, Order)->target, before);
    assert_string_equal(fr_entity_name(r, FR_RESOURCE(r, Order)->target), "gate");
}

static void any_bytes_make_a_string(fr_registry *r) {
    FR_SET_RESOURCE(level_register(r), Title, {level_text("\xff\x01\"\xc3\xa9\xed\xb2\x80")});
    const char *text = json("{\n  'resources': {\n    'Title': "
                            "'\\udcff\\u0001\\'\xc3\xa9\\udced\\udcb2\\udc80'\n  }\n}\n");
    assert_written(r, NULL, text);
    assert_ok(fr_scene_load(r, text, strlen(text), NULL));
    assert_written(r, NULL, text);
    assert_int_equal(level_blocks(), 1);
}

/* ---- A type whose values get to an address only by its hooks ---- */

typedef struct Anchored {
    struct Anchored *self;
    int64_t weight;
    int64_t height;
} Anchored;
FR_TYPE(Anchored);

static int anchored_alive;

static void construct_anchored(void *context, void *value) {
    (void)context;
    *(Anchored *)value = (Anchored){value, 7, 7};
    anchored_alive++;
}

static void move_anchored(void *context, void *to, void *from) {
    (void)context;
    verify(((Anchored *)from)->self == from);
    *(Anchored *)to = *(Anchored *)from;
    ((Anchored *)to)->self = to;
}

static fr_result copy_anchored(void *context, void *to, const void *from) {
    move_anchored(context, to, (void *)from);
    anchored_alive++;
    return FR_OK;
}

static void destroy_anchored(void *context, void *value) {
    (void)context;
    verify(((Anchored *)value)->self == value);
    anchored_alive--;
}

static void constructed_types_are_made_and_moved_by_their_hooks(fr_registry *r) {
    assert_ok(fr_component_register(
        r, &(fr_component_desc){FR_ID(Anchored), copy_anchored, destroy_anchored,
                                .construct = construct_anchored, .move = move_anchored}));
    FR_DESCRIBE(r, Anchored, FR_FIELD(Anchored, weight), FR_FIELD(Anchored, height));
    assert_ok(load(r, "{'resources': {'Anchored': {}}, 'entities': [{'name': 'a', 'components': "
                      "{'Anchored': {'weight': 1}}}, {'name': 'b'}]}"));
    assert_int_equal(FR_GET(r, at(r, "a"), Anchored)->height, 7);
    FR_GET_MUT(r, at(r, "a"), Anchored)->height = 8;
    assert_ok(reload(r, "{'resources': {'Anchored': {'height': 3}}, 'entities': [{'name': 'a', "
                        "'components': {'Anchored': {'weight': 2}}}, {'name': 'b', 'components': "
                        "{'Anchored': {}}}]}"));
    const Anchored *value = FR_GET(r, at(r, "a"), Anchored);
    assert_true(value->self == value && value->weight == 2 && value->height == 8);
    assert_int_equal(anchored_alive, 3);
    assert_result(reload(r, "{'resources': {'Anchored': {'x': 3}}}"), FR_ERROR_FORMAT);
    suite_close();
    assert_int_equal(anchored_alive, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(hooks_read_and_write_objects),
        TEST(descriptions_are_checked_and_copied),
        TEST(a_reload_follows_the_paths_that_a_hook_has_read),
        TEST(any_bytes_make_a_string),
        TEST(constructed_types_are_made_and_moved_by_their_hooks),
    };
    return suite_run(tests, COUNT_OF(tests), 1);
}
