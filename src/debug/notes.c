#include "debug/notes.h"

#include "persist/compare/hasher.h"
#include "runtime/event/delivery.h"
#include "world/field/pack.h"

typedef struct noting {
    fr_notes *notes;
    fr_hasher hasher;
    uint64_t first_step;
    fr_order order;
    size_t place; /* how many notes came before in that order, which decides rows and handles */
    fr_result result;
} noting;

/* False if the entry is an earlier system's. */
static bool enter(noting *job, fr_order order) {
    if (order.step != job->order.step || order.row != job->order.row) {
        job->order = order;
        job->place = 0;
    }
    return order.step >= job->first_step && job->result == FR_OK;
}

/* Of all that the hasher has been given since the last note. */
static void add_note(noting *job, fr_note note) {
    fr_hasher *hasher = &job->hasher;
    fr_hash_count(hasher, note.entity);
    fr_hash_count(hasher, note.type);
    fr_hash_count(hasher, job->order.row);
    fr_hash_count(hasher, job->place++);
    note.hash = fr_digest_finish(&hasher->digest);
    hasher->digest = (fr_digest){0};
    if (FR_RESERVE(&hasher->packed.env->memory, job->notes, job->notes->count + 1)) {
        job->notes->items[job->notes->count++] = note;
    } else {
        job->result = fr_no_memory();
    }
}

/* A later play must get the same, though by then the registry holds the type. Only an owning value
 * is sure to be aligned, and so fit for `save`. */
static void hash_value(noting *job, fr_value value) {
    fr_hasher *hasher = &job->hasher;
    const fr_value_type of = fr_values_waiting(hasher->components, value.type);
    if (value.data == NULL || fr_value_is_blank(of, value.data)) {
        return;
    }
    fr_hooks hooks = {.desc = of.hooks != NULL ? *of.hooks : (fr_component_desc){0}};
    fr_component component;
    fr_hash_stand_in(hasher, of.type, of.hooks != NULL ? &hooks : NULL, &component);
    fr_result result = FR_OK;
    if (of.type->is_parent) {
        fr_digest_add(&hasher->digest, value.data, of.type->size);
    } else if (of.hooks != NULL) {
        result = fr_hash_values(hasher, &component, value.data, 1);
    } else {
        hasher->packed.bytes.count = 0;
        fr_pack_fields(&component, value.data, 1, &hasher->packed);
        fr_digest_add(&hasher->digest, hasher->packed.bytes.items, hasher->packed.bytes.count);
        result = fr_writer_check(&hasher->packed);
    }
    /* A game may post what it could not save. */
    if (hasher->lacked_memory || result == FR_ERROR_MEMORY) {
        job->result = fr_no_memory();
    }
}

static void hash_call(noting *job, const fr_command *command) {
    const fr_command_type *kind = fr_command_kind(command);
    const char *const words[] = {kind->call, kind->argument, fr_command_text(command)};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        const char *word = words[i] != NULL ? words[i] : "";
        fr_hash_list(&job->hasher, word, strlen(word), 1);
    }
}

/* `offset` is from the values of a spawn list's first entity. */
static void note_change(noting *job, const fr_command *command, size_t count, size_t offset) {
    const fr_command_type *type = command->type;
    if (count > 0 || type->has_other || type->subject == FR_SUBJECT_MADE ||
        command->value_count == 0) {
        hash_call(job, command);
        fr_hash_count(&job->hasher, count);
        fr_hash_count(&job->hasher, type->has_other ? fr_extra_of(command)->other : 0);
        add_note(job, (fr_note){.entity = command->entity});
    }
    for (size_t i = 0; i < command->value_count; i++) {
        const fr_value value = command->values[i];
        const fr_component *component = fr_component_of(job->hasher.components, value.type);
        if (component == NULL || !component->transient || component->type->is_parent) {
            hash_call(job, command);
            hash_value(job,
                       (fr_value){value.type,
                                  value.data != NULL ? (const char *)value.data + offset : NULL});
            add_note(job, (fr_note){.entity = command->entity, .type = value.type});
        }
    }
}

/* How spawns of one entity are grouped, and whether they are, must not show. */
static void note_command(void *context, fr_link *entry, fr_order order) {
    noting *job = context;
    const fr_command *command = (const fr_command *)entry;
    if (!enter(job, order)) {
        return;
    }
    if (command->type != &fr_spawn_list_command) {
        const bool spawns = command->type->values == FR_VALUES_COPIED;
        note_change(job, command, spawns ? fr_extra_of(command)->spawn.count : 0, 0);
        return;
    }
    size_t row_bytes = 0;
    const size_t rows = fr_spawn_list_rows(command, &row_bytes);
    for (size_t row = 0; row < rows; row++) {
        note_change(job, command, 1, row * row_bytes);
    }
}

static void note_destroys(void *context, fr_link *entry, fr_order order) {
    size_t count = 0;
    const fr_entity *entities = fr_destroys_listed(entry, &count);
    for (size_t i = 0; i < count && enter(context, order); i++) {
        add_note(context, (fr_note){.entity = entities[i]});
    }
}

static void note_post(void *context, fr_link *entry, fr_order order) {
    const fr_value event = fr_posted_value(entry);
    if (event.type != 0 && enter(context, order)) {
        hash_value(context, event);
        add_note(context, (fr_note){.type = event.type, .is_event = true});
    }
}

static void note_journal(noting *job, const fr_journal *journal,
                         void (*visit)(void *context, fr_link *entry, fr_order order)) {
    job->place = 0;
    fr_journal_each(journal, visit, job);
}

fr_result fr_notes_take(fr_notes *notes, fr_registry *registry, uint64_t first_step) {
    noting job = {notes, fr_hasher_for(&registry->components), .first_step = first_step};
    note_journal(&job, &registry->recorder.changes, note_command);
    note_journal(&job, &registry->recorder.destroys, note_destroys);
    note_journal(&job, &registry->events.posts, note_post);
    fr_writer_release(&job.hasher.packed);
    return job.result;
}

/* A sum, as the order of the notes depends on which thread ran what. */
static uint64_t sum_of(const fr_notes *notes, fr_note_filter filter) {
    uint64_t sum = 0;
    for (size_t i = 0; i < notes->count; i++) {
        const fr_note *note = &notes->items[i];
        const bool counts = note->is_event == filter.events &&
                            (filter.entity == FR_NO_ENTITY || note->entity == filter.entity) &&
                            (filter.type == 0 || note->type == filter.type);
        sum += counts ? note->hash : 0;
    }
    return sum;
}

bool fr_notes_differ(const fr_notes *first, const fr_notes *second, fr_note_filter filter) {
    return sum_of(first, filter) != sum_of(second, filter);
}
