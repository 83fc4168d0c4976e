#include "explorer/routes/inspect.h"

#include <inttypes.h>
#include <string.h>

#include "explorer/leaves.h"

#define MOST_VALUE_BYTES ((size_t)8 << 10)
#define MOST_ENTITY_BYTES ((size_t)64 << 10)
#define MOST_ANCESTORS 64U
#define MOST_ENUMERATORS 1024U
#define MOST_REFERRERS 100U

static void add_description(fr_reply *reply, const fr_registry *game, fr_type type) {
    fr_layout_desc layout;
    if (fr_layout_get(game, type, &layout)) {
        fr_reply_add(reply, "\"fields\":[");
        for (size_t i = 0; i < layout.field_count; i++) {
            const fr_field *field = &layout.fields[i];
            fr_reply_add(reply, "{\"name\":");
            fr_reply_text(reply, field->name);
            fr_reply_add(
                reply, "\"kind\":%d,\"type\":%u,\"offset\":%zu,\"size\":%zu,\"count\":%zu}",
                (int)field->kind, (unsigned)field->type, field->offset, field->size, field->count);
        }
        fr_reply_add(reply, "]");
    }
    fr_enum_desc names;
    if (fr_enum_get(game, type, &names)) {
        fr_reply_add(reply, "\"flags\":%d,\"enumerators\":[", names.flags);
        for (size_t i = 0; i < names.enumerator_count && i < MOST_ENUMERATORS; i++) {
            fr_reply_add(reply, "[");
            fr_reply_text(reply, names.enumerators[i].name);
            fr_reply_add(reply, "\"%" PRId64 "\"]", names.enumerators[i].value);
        }
        fr_reply_add(reply, "]");
    }
}

static void add_type(fr_reply *reply, const fr_session *session, fr_type type, fr_type_info info) {
    const fr_registry *game = session->game;
    fr_reply_add(reply, "{\"id\":%u,\"size\":%zu,\"name\":", (unsigned)type, info.size);
    fr_reply_text(reply, info.name);
    fr_component_desc desc;
    if (fr_component_get(game, type, &desc)) {
        fr_reply_add(reply, "\"count\":%zu,\"sparse\":%d,\"local\":%d,\"owning\":%d",
                     fr_component_count(game, type), desc.sparse, desc.local,
                     fr_owns_memory(game, type));
    } else if (fr_session_is_unregistered(session, type)) {
        fr_reply_add(reply, "\"unregistered\":1");
    }
    add_description(reply, game, type);
    fr_reply_add(reply, "}");
}

bool fr_serve_types(fr_session *session, fr_request *request) {
    if (!request->begun) {
        fr_reply_add(&request->reply, "[");
    }
    for (fr_type_info info; fr_type_get((fr_type)request->cursor + 1, &info);) {
        const fr_type type = (fr_type)++request->cursor;
        if (fr_type_find(session->game, info.name) == type) {
            add_type(&request->reply, session, type, info);
        }
        if (fr_request_is_late(request, 128)) {
            return false;
        }
    }
    fr_reply_add(&request->reply, "]");
    return true;
}

static void add_ancestors(fr_reply *reply, const fr_registry *world, fr_entity entity) {
    fr_reply_add(reply, "\"ancestors\":[");
    for (size_t i = 0; i < MOST_ANCESTORS && (entity = fr_entity_parent(world, entity)) != 0; i++) {
        fr_reply_add(reply, "[");
        fr_reply_entity(reply, entity);
        fr_reply_text(reply, fr_entity_name(world, entity));
        fr_reply_add(reply, "]");
    }
    fr_reply_add(reply, "]");
}

bool fr_serve_entity(fr_session *session, fr_request *request) {
    (void)session;
    fr_reply *reply = &request->reply;
    const fr_entity entity = fr_param_entity(request, true);
    fr_reply_add(reply, "{\"name\":");
    fr_reply_text(reply, fr_entity_name(request->world, entity));
    add_ancestors(reply, request->world, entity);
    fr_reply_add(reply, "\"values\":[");
    fr_type types[FR_MOST_TYPES];
    const size_t count = fr_types_in(request->world, entity, types);
    size_t left = MOST_ENTITY_BYTES;
    for (size_t i = 0; i < count; i++) {
        size_t size = fr_size_of(types[i]);
        size = size < MOST_VALUE_BYTES ? size : MOST_VALUE_BYTES;
        size = size < left ? size : left;
        left -= size;
        fr_reply_add(reply, "[%u", (unsigned)types[i]);
        fr_reply_hex(reply, fr_value_in(request->world, entity, types[i]), size);
        fr_reply_add(reply, "]");
    }
    fr_reply_add(reply, "]}");
    return true;
}

typedef struct handle_types {
    size_t count;
    fr_type types[FR_MOST_TYPES];
} handle_types;

/* Looks for the bytes first, as that is far quicker than walking the description. */
static size_t add_referrers_in(const fr_session *session, fr_request *request, fr_entity holder,
                               fr_type type, fr_entity target) {
    const unsigned char *value = fr_value_in(request->world, holder, type);
    fr_type_info info;
    if (value == NULL || !fr_type_get(type, &info)) {
        return 1;
    }
    const size_t stride = info.alignment < sizeof(uint32_t) ? 1 : sizeof(uint32_t);
    for (size_t at = 0; at + sizeof target <= info.size; at += stride) {
        if (memcmp(value + at, &target, sizeof target) == 0 &&
            fr_leaf_at(session->game, type, at).kind == FR_FIELD_ENTITY &&
            request->found++ < MOST_REFERRERS) {
            fr_reply_add(&request->reply, "[");
            fr_reply_entity(&request->reply, holder);
            fr_reply_text(&request->reply, fr_entity_name(request->world, holder));
            fr_reply_add(&request->reply, "%u,%zu]", (unsigned)type, at);
        }
    }
    return 1 + info.size / 32;
}

static void begin_referrers(const fr_session *session, fr_request *request, handle_types *scanned,
                            fr_entity target) {
    fr_reply_add(&request->reply, "{\"referrers\":[");
    for (fr_type type = 1; fr_type_get(type, NULL); type++) {
        if (type == FR_ID(fr_parent) || !fr_holds_handles(session->game, type)) {
            continue;
        }
        add_referrers_in(session, request, FR_NO_ENTITY, type, target);
        if (fr_component_count(request->world, type) > 0 && scanned->count < FR_MOST_TYPES) {
            scanned->types[scanned->count++] = type;
        }
    }
}

bool fr_serve_referrers(fr_session *session, fr_request *request) {
    const fr_entity target = fr_param_handle(request, "entity");
    handle_types *scanned = fr_request_notes(request, sizeof *scanned);
    if (request->refusal != 0) {
        return true;
    }
    if (!request->begun) {
        begin_referrers(session, request, scanned, target);
    }
    for (fr_entity holder;
         scanned->count > 0 &&
         (holder = fr_entity_seek(request->world, (uint32_t)request->cursor)) != 0;) {
        size_t work = 0;
        for (size_t i = 0; i < scanned->count; i++) {
            work += add_referrers_in(session, request, holder, scanned->types[i], target);
        }
        request->cursor = (uint64_t)fr_entity_index(holder) + 1;
        if (fr_request_is_late(request, work)) {
            return false;
        }
    }
    fr_reply_add(&request->reply, "],\"count\":%zu}", request->found);
    return true;
}
