/* What both the driver and async callbacks do: structural changes, posts, and questions about
 * structure. */
#include "program.h"

#include "seeds.h"

/* Kept from Freyr's run for the model's. */
static fr_entity tickets[MAX_TICKETS];

typedef struct value_list {
    size_t count;
    kind kinds[4];
    cell cells[4];
    fr_value values[5];
    fr_parent parent;
    size_t given; /* `count`, and one more if the parent is among the values */
} value_list;

kind pick_kind(actor *a) {
    for (;;) {
        const kind k = below(a, KINDS);
        const bool hides = kind_in(HIDING_KINDS, k);
        if (one_in(a, kind_in(program.palette, k) ? 1 + (3U * hides) : 30)) {
            return k;
        }
    }
}

kind pick_resource(actor *a) {
    static const kind resources[] = {KIND_A, KIND_LINK, KIND_OWNED, KIND_WIDE};
    return resources[below(a, COUNT_OF(resources))];
}

fr_entity pick_entity(actor *a) {
    if (a->self != FR_NO_ENTITY && one_in(a, 2)) {
        return a->self;
    }
    fr_entity entity = a->known[below(a, KNOWN)];
    for (int tries = 0; tries < 3 && !CALL(entity_alive, entity); tries++) {
        entity = a->known[below(a, KNOWN)];
    }
    return entity;
}

uint64_t pick_number(actor *a, kind k) {
    /* As floats: both zeroes, both infinities, and two NaNs. */
    static const uint32_t odd[] = {0, 0x80000000, 0x7f800000, 0xff800000, 0x7fc00000, 0xffc00001};
    if (k == KIND_LINK) {
        fr_entity handles[LINK_HANDLES];
        for (size_t i = 0; i < LINK_HANDLES; i++) {
            handles[i] = i > 0 && one_in(a, 2) ? FR_NO_ENTITY : pick_entity(a);
        }
        return link_number(handles);
    }
    return k == KIND_A && one_in(a, 4) ? odd[below(a, COUNT_OF(odd))] * UINT64_C(0x100000001)
                                       : test_random(&a->random);
}

void remember(actor *a, fr_entity entity) {
    if (entity != FR_NO_ENTITY) {
        a->known[below(a, KNOWN)] = entity;
    }
}

fr_entity *take_tickets(uint32_t count) {
    assert_true(program.tickets_used + count <= MAX_TICKETS);
    program.tickets_used += count;
    return &tickets[program.tickets_used - count];
}

/* Replacing a World would leave a value that propagation need not repair. */
static void pick_values(actor *a, value_list *list, uint32_t least, bool may_replace) {
    kind_set taken = may_replace && program.for_model ? kind_bit(KIND_WORLD) : 0;
    kind_set chosen = 0;
    list->count = 0;
    for (uint32_t tries = least + below(a, 4); tries > 0; tries--) {
        const kind k = !may_replace && one_in(a, 4) ? KIND_WORLD : pick_kind(a);
        if (!kind_in(taken | chosen, k)) {
            const size_t i = list->count++;
            const bool zero = kind_size(k) == 0 || one_in(a, 8);
            chosen |= kind_bit(k);
            list->kinds[i] = k;
            list->cells[i] = kind_make(k, zero ? 0 : pick_number(a, k));
            list->values[i] = (fr_value){kind_type(k), zero ? NULL : &list->cells[i]};
        }
    }
    note(a, "with kinds", chosen);
    list->given = list->count;
}

static void pick_parent(actor *a, value_list *list) {
    if (one_in(a, 4)) {
        list->parent.entity = note(a, "under", one_in(a, 8) ? FR_NO_ENTITY : pick_entity(a));
        list->values[list->given++] = (fr_value){FR_ID(fr_parent), &list->parent};
    }
}

static void drop_values(const value_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        kind_drop(list->kinds[i], list->values[i].data);
    }
}

static fr_entity create_one(actor *a, const value_list *list, fr_entity source) {
    if (source == FR_NO_ENTITY) {
        return note(a, "create", CALL(entity_create, list->values, list->given));
    }
    if (one_in(a, 2)) {
        return note(a, "clone", CALL(entity_clone, source, list->values, list->given));
    }
    return note(a, "instantiate", CALL(prefab_instantiate, source, list->values, list->given));
}

static void create(actor *a, fr_entity source) {
    if (a->async && a->ticket == NULL) {
        return;
    }
    fr_entity *ticket = a->async ? a->ticket : take_tickets(1);
    a->ticket = NULL;
    value_list list;
    pick_values(a, &list, 0, source != FR_NO_ENTITY);
    pick_parent(a, &list);
    if (!program.strict && !program.on_freyr) {
        CALL(foretell, *ticket);
    }
    *ticket = create_one(a, &list, source);
    if (*ticket == FR_NO_ENTITY) {
        drop_values(&list);
    } else if (one_in(a, 3)) {
        note(a, "set_parent of it", CALL(entity_set_parent, *ticket, pick_entity(a)));
    }
    remember(a, *ticket);
}

void create_near(fr_entity near) {
    actor *a = &program.driver;
    const fr_entity index = fr_entity_index(near) + (one_in(a, 2) ? below(a, 12) : 0);
    const fr_entity entity = trace("as", ((near >> 32) + below(a, 4)) << 32 | index);
    value_list list;
    pick_values(a, &list, 0, false);
    pick_parent(a, &list);
    if (trace("create_as", CALL(entity_create_as, entity, list.values, list.given)) == FR_OK) {
        remember(a, entity);
    } else {
        drop_values(&list);
    }
}

typedef struct newborns {
    uint64_t seed;
    kind_set kinds;
} newborns;

static void initialise(const fr_view *view, void *context) {
    const newborns *born = context;
    for (uint32_t i = 0; i < view->count; i++) {
        trace("init", fold(view->entities[i], view->offset + i));
        for (kind k = 0; k < KINDS; k++) {
            if (kind_in(born->kinds, k) && kind_size(k) > 0 && k != KIND_LINK && k != KIND_WORLD) {
                void *value = value_in_view_mut(view, k, i);
                kind_overwrite(k, value, fold(kind_read(k, value), born->seed + view->offset + i));
            }
        }
        remember(&program.driver, view->entities[i]);
        if (program.fuel > 0 && one_in(&program.driver, 8)) {
            program.fuel--;
            change_something(&program.driver);
        }
    }
}

static void spawn(actor *a, fr_entity prefab) {
    value_list list;
    pick_values(a, &list, 1, prefab != FR_NO_ENTITY);
    pick_parent(a, &list);
    newborns born = {test_random(&a->random), 0};
    for (size_t i = 0; i < list.count; i++) {
        born.kinds |= kind_bit(list.kinds[i]);
    }
    fr_spawn_desc desc = {below(a, prefab != FR_NO_ENTITY ? 4 : 9), list.values, list.given, NULL,
                          FR_COPY(born)};
    desc.init = list.count > 0 && one_in(a, 2) ? initialise : NULL;
    note(a, "spawn", desc.count);
    note(a, "spawned",
         prefab == FR_NO_ENTITY ? CALL(entity_spawn, &desc) : CALL(prefab_spawn, prefab, &desc));
    drop_values(&list);
}

static void add(actor *a, fr_entity entity) {
    value_list list;
    pick_values(a, &list, 1, true);
    if (note(a, "add", CALL(entity_add, entity, list.values, list.count)) != FR_OK) {
        drop_values(&list);
    }
}

static void renew_world(actor *a, fr_entity entity) {
    const fr_value values[] = {{kind_type(KIND_WORLD), NULL}, {kind_type(KIND_LOCAL), &entity}};
    const size_t count = 1 + below(a, 2);
    note(a, "remove World", CALL(entity_remove, entity, kind_type(KIND_WORLD)));
    note(a, "add World", CALL(entity_add, entity, values, count));
}

static void change_resource(actor *a) {
    const kind k = note(a, "resource", pick_resource(a));
    if (one_in(a, 5)) {
        note(a, "resource_remove", CALL(resource_remove, kind_type(k)));
        return;
    }
    const cell value = kind_make(k, pick_number(a, k));
    note(a, "resource_set", CALL(resource_set, kind_type(k), &value));
}

static void grow(actor *a, fr_entity entity, uint32_t roll) {
    if (program.calls->entity_count(program.registry) > program.population) {
        note(a, "destroy", CALL(entity_destroy, entity));
    } else if (roll >= 10 && !a->async) {
        create_near(a->known[below(a, KNOWN)]);
    } else if (roll < 6) {
        create(a, roll < 4 ? FR_NO_ENTITY : entity);
    } else if (roll < 10) {
        spawn(a, roll < 9 ? FR_NO_ENTITY : entity);
    }
}

void change_by_roll(actor *a, fr_entity entity, uint32_t roll) {
    if (roll < 10 || roll >= 45) {
        grow(a, entity, roll);
    } else if (roll < 18) {
        add(a, entity);
    } else if (roll < 24) {
        const kind k = note(a, "of kind", pick_kind(a));
        note(a, "remove", CALL(entity_remove, entity, kind_type(k)));
    } else if (roll < 27) {
        note(a, "destroy", CALL(entity_destroy, entity));
    } else if (roll < 32) {
        const fr_entity parent = note(a, "to", one_in(a, 6) ? FR_NO_ENTITY : pick_entity(a));
        note(a, "set_parent", CALL(entity_set_parent, entity, parent));
    } else if (roll < 34) {
        renew_world(a, entity);
    } else if (roll < 36) {
        change_resource(a);
    } else if (roll == 44) {
        note(a, "set_enabled", CALL(entity_set_enabled, entity, !one_in(a, 3)));
    } else if (roll >= 40) {
        rename_entity(a, entity);
    } else if (roll < 39 || !one_in(a, 3)) {
        const uint64_t event = test_random(&a->random);
        note(a, "post", CALL(event_post, program.event_types[event % EVENT_TYPES], &event));
    } else {
        note(a, "prefab_make", CALL(prefab_make, entity));
    }
}

void change_something(actor *a) {
    const fr_entity entity = note(a, "change", pick_entity(a));
    change_by_roll(a, entity, below(a, CHANGE_ROLLS));
}

void look_at_structure(actor *a) {
    const fr_entity entity = note(a, "look at", pick_entity(a));
    const kind k = pick_kind(a);
    note(a, "alive", CALL(entity_alive, entity));
    note(a, "has", CALL(entity_has, entity, kind_type(k)));
    list_types(a, entity);
    note(a, "parent", CALL(entity_parent, entity));
    note(a, "first_child", CALL(entity_first_child, entity));
    note(a, "entity_count", program.calls->entity_count(program.registry));
    note(a, "archetype_count", program.calls->archetype_count(program.registry));
    note(a, "query_count", program.calls->query_count(program.readers[k]));
    note(a, "matches", program.calls->query_matches(program.readers[k], entity));
    look_at_names(a, entity);
}
