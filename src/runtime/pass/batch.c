#include "runtime/pass/batch.h"

/* The bits may show a conflict that is not there, which only costs a fusion. */
uint32_t fr_batch_count_fusable(const fr_pass *first) {
    uint64_t written = 0;
    uint64_t looked_up = 0;
    uint32_t count = 0;
    for (const fr_pass *pass = first; pass != NULL && count < FR_MOST_FUSED; pass = pass->next) {
        const fr_query *query = pass->query;
        if (fr_pass_is_serial(pass) || pass->list != NULL ||
            pass->float_mode != first->float_mode ||
            fr_view_limit(query) != fr_view_limit(first->query) ||
            ((query->written_bits & looked_up) | (query->looked_up_bits & written)) != 0) {
            break;
        }
        written |= query->written_bits;
        looked_up |= query->looked_up_bits;
        count++;
    }
    return count;
}

bool fr_batch_suits(const fr_batch *batch, const fr_pass *first, uint32_t count) {
    bool suits = batch->pass_count == fr_max(count, 1);
    for (uint32_t i = 0; suits && i < batch->pass_count; i++, first = first->next) {
        suits = batch->passes[i].query == first->query;
    }
    return suits;
}

static bool reserve_layout(fr_batch *batch, fr_archetype_places *places) {
    const fr_query *query = batch->passes[0].query;
    size_t matches = 0;
    for (uint32_t i = 0; i < batch->pass_count; i++) {
        matches += batch->passes[i].query->match_count;
    }
    fr_memory *memory = &query->env->memory;
    batch->archetypes.count = 0;
    batch->matches.count = 0;
    batch->order.count = 0;
    return FR_EXTEND(memory, places, query->components->archetypes.count) &&
           FR_RESERVE(memory, &batch->archetypes, fr_min(matches, query->components->occupied)) &&
           FR_RESERVE(memory, &batch->matches, matches) &&
           FR_RESERVE(memory, &batch->order, matches);
}

/* Lists the archetypes and counts their matches. Leaves in `order` the archetype of each match. */
static void list_archetypes(fr_batch *batch, const fr_archetype_places *places) {
    for (uint32_t i = 0; i < batch->pass_count; i++) {
        const bool filters = (batch->passes[i].query->uses & FR_USE_FILTER) != 0;
        FR_EACH_MATCH (match, batch->passes[i].query) {
            const fr_archetype *archetype = match->archetype;
            uint32_t *place = &places->items[archetype->id];
            if (*place >= batch->archetypes.count ||
                batch->archetypes.items[*place].archetype != archetype) {
                *place = (uint32_t)batch->archetypes.count++;
                batch->archetypes.items[*place] =
                    (fr_batch_archetype){archetype, .id = archetype->id, .only_filters = true};
            }
            batch->archetypes.items[*place].only_filters &= filters;
            batch->archetypes.items[*place].match_count++;
            batch->order.items[batch->order.count++] = *place;
        }
    }
}

static void choose_fetched_columns(const fr_batch *batch, const fr_batch_archetype *matched) {
    fr_batch_match *each = &batch->matches.items[matched->first_match];
    uint64_t read = 0;
    uint32_t room = FR_MOST_FETCHED_COLUMNS;
    for (const fr_batch_match *end = each + matched->match_count; each < end; each++) {
        const fr_query *query = batch->passes[each->pass].query;
        const uint64_t fresh = query->read_bits & ~read;
        read |= fresh;
        for (uint32_t i = 0; fresh != 0 && i < fr_min(query->access_count, FR_MOST_FETCHED_COLUMNS);
             i++) {
            if ((fresh & fr_type_bit(query->access[i].type)) != 0 &&
                each->match->columns[i].column != NULL && room > 0) {
                each->fetched |= (uint16_t)(1U << i);
                room--;
            }
        }
    }
}

static void lay_out(fr_batch *batch, const fr_archetype_places *places) {
    list_archetypes(batch, places);
    for (size_t i = 0; i < batch->archetypes.count; i++) {
        fr_batch_archetype *matched = &batch->archetypes.items[i];
        matched->first_match = (uint32_t)batch->matches.count;
        batch->matches.count += matched->match_count;
        matched->match_count = 0;
    }
    size_t listed = 0;
    batch->has_bare_slice = false;
    for (uint32_t i = 0; i < batch->pass_count; i++) {
        const fr_query *query = batch->passes[i].query;
        batch->passes[i].relistings = query->relistings;
        batch->has_bare_slice |= fr_query_takes_bare(query);
        FR_EACH_MATCH (match, query) {
            uint32_t *place = &batch->order.items[listed++];
            fr_batch_archetype *matched = &batch->archetypes.items[*place];
            *place = matched->first_match + matched->match_count++;
            batch->matches.items[*place] = (fr_batch_match){.match = match, .pass = (uint16_t)i};
        }
    }
    for (size_t i = 0; i < batch->archetypes.count; i++) {
        choose_fetched_columns(batch, &batch->archetypes.items[i]);
    }
}

static void make_cuts(fr_batch *batch) {
    const fr_query *query = batch->passes[0].query;
    batch->cut_at = query->components->version;
    batch->slices = 0;
    batch->bytes = 0;
    for (size_t i = 0; i < batch->archetypes.count; i++) {
        fr_batch_archetype *matched = &batch->archetypes.items[i];
        matched->first_slice = batch->slices;
        matched->count = matched->archetype->count;
        matched->view_rows = fr_view_rows(matched->archetype, fr_view_limit(query));
        batch->bytes += matched->count * matched->archetype->row_bytes;
        batch->slices += fr_view_count(matched->archetype, matched->view_rows);
    }
    size_t listed = 0;
    for (uint32_t i = 0; i < batch->pass_count; i++) {
        uint32_t rows = 0;
        FR_EACH_MATCH (match, batch->passes[i].query) {
            batch->matches.items[batch->order.items[listed++]].offset = rows;
            rows += match->archetype->count;
        }
        batch->passes[i].rows = rows;
    }
}

bool fr_batch_plan(fr_batch *batch, const fr_pass *first, uint32_t count,
                   fr_archetype_places *places) {
    bool laid_out = batch->laid_out && batch->pass_count == count;
    const fr_pass *pass = first;
    batch->alike = true;
    for (uint32_t i = 0; i < count; i++, pass = pass->next) {
        batch->alike = batch->alike && fr_passes_are_alike(first, pass);
        fr_batch_pass *member = &batch->passes[i];
        fr_pass_prepare_early(pass);
        laid_out = laid_out && member->query == pass->query &&
                   member->relistings == pass->query->relistings;
        member->pass = pass;
        member->query = pass->query;
    }
    batch->pass_count = count;
    if (!laid_out) {
        batch->laid_out = reserve_layout(batch, places);
        if (!batch->laid_out) {
            return false;
        }
        lay_out(batch, places);
    }
    if (!laid_out || batch->cut_at != first->query->components->version) {
        make_cuts(batch);
    }
    return true;
}

void fr_batch_release(fr_batch *batch, fr_memory *memory) {
    FR_RELEASE_ARRAY(memory, &batch->archetypes);
    FR_RELEASE_ARRAY(memory, &batch->matches);
    FR_RELEASE_ARRAY(memory, &batch->order);
}
