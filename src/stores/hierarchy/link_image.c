#include "stores/hierarchy/link_image.h"

#include "stores/hierarchy/parents.h"
#include "stores/hierarchy/propagation.h"
#include "world/change/apply.h"

/* ---- Snapshots ---- */

static const fr_node *nodes_in(const fr_link_image *held) {
    return (const fr_node *)(const void *)held->nodes.values.bytes;
}

static bool may_differ(const fr_store *store, const fr_link_image *held, const fr_transfer *how) {
    return how->since == 0 || held->version != ((const fr_hierarchy *)store)->version;
}

static bool page_may_differ(const fr_hierarchy *hierarchy, const fr_link_image *held,
                            const fr_transfer *how, size_t id) {
    return how->since == 0 ||
           hierarchy->page_versions.items[id / FR_LINK_PAGE_NODES] > held->version;
}

#define PAGE_GROUPS (FR_LINK_PAGE_NODES / FR_LINK_GROUP_NODES)

/* Some nodes of one page, from `first` up to `end`. */
typedef struct node_run {
    size_t first;
    size_t end;
    size_t next_page; /* its first node */
    uint64_t later;   /* a bit for each later group of the page that may differ */
} node_run;

static uint64_t changed_groups(const fr_hierarchy *hierarchy, size_t first_node, uint64_t since) {
    const uint64_t *groups = hierarchy->group_versions.items + first_node / FR_LINK_GROUP_NODES;
    uint64_t bits = 0;
    FR_UNROLLED
    for (size_t i = PAGE_GROUPS; i-- > 0;) {
        bits += bits + (groups[i] > since);
    }
    return bits;
}

/* Moves on to the next run of groups that may differ, among the first `count` nodes. It starts as
 * all zeroes. False after the last. */
FR_INLINE bool next_changed(const fr_hierarchy *hierarchy, const fr_link_image *held,
                            const fr_transfer *how, size_t count, node_run *run) {
    for (; run->later == 0; run->next_page += FR_LINK_PAGE_NODES) {
        if (run->next_page >= count) {
            return false;
        }
        if (page_may_differ(hierarchy, held, how, run->next_page)) {
            run->later =
                changed_groups(hierarchy, run->next_page, how->since != 0 ? held->version : 0);
        }
    }
    const size_t first = fr_lowest_bit(run->later);
    const size_t end = first + fr_lowest_bit(~(run->later >> first));
    run->later = run->later >> end << end;
    run->first = run->next_page - (PAGE_GROUPS - first) * FR_LINK_GROUP_NODES;
    run->end = fr_min(run->next_page - (PAGE_GROUPS - end) * FR_LINK_GROUP_NODES, count);
    return run->first < count;
}

/* As fr_linked_nodes, but past the image's end it looks only at pages that changed. */
static size_t nodes_to_take(const fr_hierarchy *hierarchy, const fr_link_image *held,
                            const fr_transfer *how) {
    size_t count = hierarchy->nodes.count;
    while (count > 0 && !fr_node_is_linked(hierarchy->nodes.items[count - 1])) {
        count--;
        if (count > held->nodes.count && !page_may_differ(hierarchy, held, how, count)) {
            count = fr_max(count - count % FR_LINK_PAGE_NODES, held->nodes.count);
        }
    }
    return count;
}

fr_result fr_links_plan_take(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    fr_link_image *held = (fr_link_image *)image;
    const size_t count =
        may_differ(store, held, how) ? nodes_to_take((fr_hierarchy *)store, held, how) : 0;
    held->nodes.size = sizeof(fr_node);
    return fr_room_reserve_for_store(how->room, how->image->memory, image, &held->nodes, count)
               ? FR_OK
               : fr_no_memory();
}

static void take_nodes(const fr_hierarchy *hierarchy, fr_link_image *held, const fr_transfer *how,
                       node_run run) {
    fr_transfer_copy(how, held->nodes.values.bytes, (const char *)hierarchy->nodes.items,
                     held->nodes.count * sizeof(fr_node), run.first * sizeof(fr_node),
                     run.end * sizeof(fr_node));
}

void fr_links_take(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    const fr_hierarchy *hierarchy = (fr_hierarchy *)store;
    fr_link_image *held = (fr_link_image *)image;
    if (!may_differ(store, held, how)) {
        return;
    }
    const size_t count = nodes_to_take(hierarchy, held, how);
    const size_t shared = fr_min(count, held->nodes.count);
    held->nodes.count = (uint32_t)count;
    for (node_run run = {0}; next_changed(hierarchy, held, how, shared, &run);) {
        take_nodes(hierarchy, held, how, run);
    }
    if (count > shared) {
        take_nodes(hierarchy, held, how, (node_run){.first = shared, .end = count});
    }
    held->version = hierarchy->version;
}

/* How many nodes a restore has to look at. */
static size_t nodes_to_restore(const fr_hierarchy *hierarchy, const fr_link_image *held,
                               const fr_transfer *how) {
    return !how->merges && may_differ(&hierarchy->store, held, how) ? hierarchy->nodes.count : 0;
}

static bool plan_parents(fr_hierarchy *hierarchy, const fr_link_image *held,
                         const fr_transfer *how) {
    const size_t count = nodes_to_restore(hierarchy, held, how);
    bool planned = true;
    for (node_run run = {0}; next_changed(hierarchy, held, how, count, &run);) {
        for (size_t id = run.first; planned && id < run.end; id++) {
            planned =
                fr_parents_plan_relink(hierarchy, (fr_node_id)id,
                                       id < held->nodes.count && nodes_in(held)[id].parent != 0);
        }
    }
    for (size_t i = 0; planned && i < held->links.count; i++) {
        planned = fr_parents_plan_relink(hierarchy, held->links.items[i].child, true);
    }
    return planned;
}

fr_result fr_links_plan_restore(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    fr_hierarchy *hierarchy = (fr_hierarchy *)store;
    const fr_link_image *held = (fr_link_image *)image;
    const size_t last = held->nodes.count > 0 ? held->nodes.count - 1 : held->last_linked;
    hierarchy->relinked.count = 0;
    store->world->monitors.parent_flips.count = 0;
    return (last == 0 || fr_hierarchy_reserve(hierarchy, (fr_node_id)last)) &&
                   (hierarchy->parents == NULL || plan_parents(hierarchy, held, how))
               ? FR_OK
               : fr_no_memory();
}

/* Which nodes get another parent cannot be predicted, so they are found without a branch. */
static void restore_group(fr_hierarchy *hierarchy, const fr_link_image *held, size_t first,
                          size_t end) {
    fr_node *nodes = hierarchy->nodes.items;
    uint64_t moved = 0;
    for (size_t id = first; id < end; id++) {
        const fr_node node = id < held->nodes.count ? nodes_in(held)[id] : (fr_node){0};
        moved |= (uint64_t)(node.parent != nodes[id].parent) << (id - first);
        nodes[id] = node;
    }
    for (; moved != 0; moved &= moved - 1) {
        const fr_node_id id = (fr_node_id)first + fr_lowest_bit(moved);
        fr_propagations_reparent(hierarchy, id, nodes[id].parent);
        fr_hierarchy_tell(hierarchy, id, nodes[id].parent);
    }
    fr_hierarchy_stamp(hierarchy, first);
}

void fr_links_restore(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    fr_hierarchy *hierarchy = (fr_hierarchy *)store;
    fr_link_image *held = (fr_link_image *)image;
    const size_t count = nodes_to_restore(hierarchy, held, how);
    /* The runs lie scattered, so their misses overlap only if they are asked for together. */
    for (node_run run = {0};
         how->cold != NULL &&
         next_changed(hierarchy, held, how, fr_min(count, held->nodes.count), &run);) {
        const size_t bytes =
            fr_min(run.end - run.first, 2 * (size_t)FR_LINK_GROUP_NODES) * sizeof(fr_node);
        fr_prefetch_for_later((uintptr_t)(nodes_in(held) + run.first), bytes);
        fr_prefetch_for_later((uintptr_t)(hierarchy->nodes.items + run.first), bytes);
    }
    for (node_run run = {0}; next_changed(hierarchy, held, how, count, &run);) {
        for (size_t id = run.first; id < run.end; id += FR_LINK_GROUP_NODES) {
            restore_group(hierarchy, held, id, fr_min(id + FR_LINK_GROUP_NODES, run.end));
        }
    }
    /* These entities have all just gained their types, so the propagations know of them. In a merge
     * a parent may have been there before. */
    for (size_t i = 0; i < held->links.count; i++) {
        const fr_node_pair link = held->links.items[i];
        if (how->merges) {
            fr_propagations_reparent(hierarchy, link.child, link.parent);
        }
        fr_hierarchy_attach(hierarchy, link.child, link.parent);
    }
    fr_parents_relink(hierarchy);
    held->version = hierarchy->version;
}

void fr_links_release_image(fr_store_image *image, fr_memory *memory, fr_env *env) {
    (void)env;
    fr_buffer_release(memory, ((fr_link_image *)image)->nodes.values);
    FR_RELEASE_ARRAY(memory, &((fr_link_image *)image)->links);
    FR_RELEASE_ARRAY(memory, &((fr_link_image *)image)->orphans);
}

/* ---- Equality ---- */

/* A list of four words for each node id up to the last that is linked, even if it is empty. */
static fr_result hash_nodes(fr_hasher *hasher, const fr_node *nodes, size_t count) {
    enum {
        BATCH = 64
    };
    fr_hash_count(hasher, count);
    for (size_t first = 0; first < count; first += BATCH) {
        uint32_t words[BATCH][4];
        const size_t some = fr_min(BATCH, count - first);
        for (size_t i = 0; i < some; i++) {
            const fr_node node = nodes[first + i];
            memcpy(words[i], (uint32_t[]){node.parent, node.first_child, node.next, node.previous},
                   sizeof words[i]);
        }
        fr_digest_add(&hasher->digest, words, some * sizeof *words);
    }
    return FR_OK;
}

fr_result fr_links_hash(const fr_store *store, fr_hasher *hasher) {
    const fr_hierarchy *hierarchy = (const fr_hierarchy *)store;
    return hash_nodes(hasher, hierarchy->nodes.items, fr_linked_nodes(hierarchy));
}

fr_result fr_links_hash_image(const fr_store_image *image, fr_hasher *hasher) {
    const fr_link_image *held = (const fr_link_image *)image;
    return hash_nodes(hasher, nodes_in(held), held->nodes.count);
}

static bool link_differs(fr_comparison *state, const fr_store *const both[2], uint32_t index,
                         bool parent) {
    fr_entity linked[2];
    for (size_t i = 0; i < 2; i++) {
        const fr_node node = fr_node_at((const fr_hierarchy *)both[i], index + 1);
        const fr_node_id id = parent ? node.parent : node.next;
        linked[i] = id != 0 ? fr_living_at(&state->sides[i], id - 1) : FR_NO_ENTITY;
    }
    if (linked[0] == linked[1]) {
        return false;
    }
    state->entity = fr_living_at(&state->sides[0], index);
    fr_text_add(fr_difference_begin(state), "its %s", parent ? "parent" : "next sibling");
    return fr_difference_end_with_entities(state, linked);
}

/* With all parents equal, the siblings settle the rest. */
bool fr_links_differ(const fr_store *first, const fr_store *second, fr_comparison *state) {
    const fr_store *const both[2] = {first, second};
    const size_t count = fr_max(fr_linked_nodes((const fr_hierarchy *)first),
                                fr_linked_nodes((const fr_hierarchy *)second));
    for (int parents = 1; parents >= 0; parents--) {
        for (uint32_t index = 0; index + 1 < count; index++) {
            if (link_differs(state, both, index, parents)) {
                return true;
            }
        }
    }
    return false;
}

/* ---- Saves ---- */

fr_result fr_links_write(const fr_store *store, fr_encoder *encoder) {
    const fr_hierarchy *hierarchy = (const fr_hierarchy *)store;
    const size_t at = fr_put_blank(&encoder->writer, sizeof(uint32_t));
    uint32_t count = 0;
    for (fr_node_id parent = 1; parent < hierarchy->nodes.count; parent++) {
        for (fr_node_id child = fr_node_at(hierarchy, parent).first_child; child != 0;
             child = fr_node_at(hierarchy, child).next) {
            fr_put_u32(&encoder->writer, parent - 1);
            fr_put_u32(&encoder->writer, child - 1);
            count++;
        }
    }
    fr_fill_blank(&encoder->writer, at, count, sizeof count);
    return FR_OK;
}

/* The links within the part, or those to parents outside it. */
static void put_part_links(const fr_hierarchy *hierarchy, fr_encoder *encoder, bool outer) {
    const fr_part *part = encoder->part;
    fr_writer *writer = &encoder->writer;
    const size_t at = fr_put_blank(writer, sizeof(uint32_t));
    uint32_t count = 0;
    for (size_t i = 0; i < part->order.count; i++) {
        const fr_entity child = part->order.items[i];
        const fr_node_id id = fr_node_at(hierarchy, fr_node_id_of(child)).parent;
        const fr_entity parent = id != 0 ? fr_node_entity(hierarchy, id) : FR_NO_ENTITY;
        const size_t place = fr_part_place(part, parent);
        if (id != 0 && outer == (place == part->entities.count)) {
            fr_put_number(writer, outer ? parent : place, outer ? sizeof parent : sizeof(uint32_t));
            fr_put_u32(writer, fr_part_place(part, child));
            count++;
        }
    }
    fr_fill_blank(writer, at, count, sizeof count);
}

fr_result fr_links_write_part(const fr_store *store, fr_encoder *encoder) {
    put_part_links((const fr_hierarchy *)store, encoder, false);
    put_part_links((const fr_hierarchy *)store, encoder, true);
    return FR_OK;
}

/* In a part, a second list follows the links. Each item is a parent's handle and a child's slot. */
#define OUTER_LINK_WORDS 3U

static uint32_t outer_link_count(const fr_section *section) {
    return section->items != NULL ? fr_u32_at(section->items, 2 * (size_t)section->count) : 0;
}

static const char *outer_link(const fr_section *section, size_t link) {
    const size_t words = 2 * (size_t)section->count + 1 + link * OUTER_LINK_WORDS;
    return (const char *)section->items + words * sizeof(uint32_t);
}

/* These two give slots. */
static uint32_t saved_parent(const fr_section *section, size_t link) {
    return fr_u32_at(section->items, 2 * link);
}

static uint32_t saved_child(const fr_section *section, size_t link) {
    return fr_u32_at(section->items, 2 * link + 1);
}

/* By slot. Both are a slot plus one, or 0. */
typedef struct ancestry {
    uint32_t parent;
    uint32_t climbed_from;
} ancestry;

/* Climbs from each child until it meets an earlier climb, so no node is passed twice. */
static void check_cycles(fr_cursor *cursor, const fr_section *section, ancestry *nodes) {
    for (size_t i = 0; i < section->count && fr_cursor_ok(cursor); i++) {
        const uint32_t start = saved_child(section, i) + 1;
        uint32_t at = start;
        for (; at != 0 && nodes[at - 1].climbed_from == 0; at = nodes[at - 1].parent) {
            nodes[at - 1].climbed_from = start;
        }
        if (at != 0 && nodes[at - 1].climbed_from == start) {
            fr_cursor_fail(cursor, "entity %u is its own ancestor", at - 1);
        }
    }
}

static void check_outer_links(fr_cursor *cursor, const fr_save *save, const fr_section *section,
                              ancestry *nodes) {
    for (size_t i = 0; fr_cursor_ok(cursor) && i < outer_link_count(section); i++) {
        const fr_entity parent = fr_u64_at(outer_link(section, i));
        const uint32_t child = fr_u32_at(outer_link(section, i), 2);
        if (!fr_save_is_alive(save, child) || nodes[child].parent != 0) {
            fr_cursor_fail(cursor, "entity %u is not alive, or is a child twice", child);
        } else if (parent >> 32 == 0 ||
                   fr_place_among(save->members, save->slot_count, parent) < save->slot_count) {
            fr_cursor_fail(cursor, "the parent of entity %u is not outside the part", child);
        } else {
            nodes[child].parent = UINT32_MAX;
        }
    }
}

void fr_links_parse(fr_cursor *cursor, const fr_save *save, fr_section *section) {
    section->items = fr_parse_words(cursor, &section->count, 2, "links");
    uint32_t outer_count = 0;
    if (fr_save_is_part(save)) {
        fr_parse_words(cursor, &outer_count, OUTER_LINK_WORDS, "links out of the part");
    }
    if (section->count == 0 && outer_count == 0) {
        return;
    }
    ancestry *nodes = fr_cursor_allocate(cursor, save->slot_count, sizeof *nodes);
    for (size_t i = 0; i < section->count && fr_cursor_ok(cursor); i++) {
        const uint32_t parent = saved_parent(section, i);
        const uint32_t child = saved_child(section, i);
        if (!fr_save_is_alive(save, parent) || !fr_save_is_alive(save, child)) {
            fr_cursor_fail(cursor, "entity %u or its child %u is not alive", parent, child);
        } else if (nodes[child].parent != 0) {
            fr_cursor_fail(cursor, "entity %u is a child twice", child);
        } else {
            nodes[child].parent = parent + 1;
        }
    }
    check_cycles(cursor, section, nodes);
    if (outer_count > 0) {
        check_outer_links(cursor, save, section, nodes);
    }
}

/* It has room. */
static void hold_link(fr_link_image *held, fr_entity parent, fr_entity child) {
    const fr_node_pair link = {fr_node_id_of(parent), fr_node_id_of(child)};
    held->links.items[held->links.count++] = link;
    held->last_linked = (fr_node_id)fr_max(held->last_linked, fr_max(link.parent, link.child));
}

static fr_result read_outer_link(fr_link_image *held, const fr_loader *loader, const char *link) {
    const fr_entity parent = fr_u64_at(link);
    const fr_entity child = fr_loaded_entity(loader, fr_u32_at(link, 2));
    if (fr_is_away(loader->world->entities, parent)) {
        return fr_raise(FR_ERROR_STATE,
                        "entity %u, the parent of entity %u, is away in another part; stream that "
                        "in first",
                        fr_index_of(parent), fr_index_of(child));
    }
    if (fr_is_alive(loader->world->entities, parent)) {
        hold_link(held, parent, child);
    } else if (FR_RESERVE(loader->image.memory, &held->orphans, held->orphans.count + 1)) {
        held->orphans.items[held->orphans.count++] = child;
    } else {
        return fr_no_memory();
    }
    return FR_OK;
}

fr_result fr_links_read(const fr_store *store, const fr_section *section, fr_loader *loader,
                        fr_store_image *image) {
    (void)store;
    fr_link_image *held = (fr_link_image *)image;
    const size_t outer_count = loader->returns ? outer_link_count(section) : 0;
    if (!FR_RESERVE(loader->image.memory, &held->links, section->count + outer_count)) {
        return fr_no_memory();
    }
    for (size_t i = 0; i < section->count; i++) {
        hold_link(held, fr_loaded_entity(loader, saved_parent(section, i)),
                  fr_loaded_entity(loader, saved_child(section, i)));
    }
    fr_result result = FR_OK;
    for (size_t i = 0; result == FR_OK && i < outer_count; i++) {
        result = read_outer_link(held, loader, outer_link(section, i));
    }
    return result;
}

void fr_links_after_return(fr_store *store, const fr_store_image *image, const fr_save *part) {
    (void)part;
    const fr_entity_array *orphans = &((const fr_link_image *)image)->orphans;
    fr_destroys_apply(store->world, orphans->items, orphans->count);
}
