/* pprof's format. The model's indices serve as its ids, and the empty entries are left out. */
#include "profile/formats.h"
#include "profile/protobuf.h"

#include "pprof.pb-c.h"

static void set_type(Pprof__ValueType *value, struct dictionary *dictionary, const char *type,
                     const char *unit)
{
    value->type = intern_string(dictionary, type);
    value->unit = intern_string(dictionary, unit);
}

/* Viewers show the last type. */
static void add_types(Pprof__Profile *message, struct parts *parts, const struct profile *profile)
{
    const struct profile_terms *terms = &profile_terms[profile->type];
    message->sample_types = parts_messages(parts, &pprof__value_type__descriptor, 2);
    if (terms->count_type)
        set_type(message->sample_types[message->n_sample_types++], profile->dictionary, terms->count_type,
                 "count");
    Pprof__ValueType *time = message->sample_types[message->n_sample_types++];
    set_type(time, profile->dictionary, terms->time_type, "nanoseconds");

    /* pprof merges and compares only profiles whose period types agree, so these are Go's. */
    message->period = profile->period ? profile->period : 1;
    message->period_type = time;
    if (profile->period == 0) {
        message->period_type = *(Pprof__ValueType **)parts_messages(parts, &pprof__value_type__descriptor, 1);
        set_type(message->period_type, profile->dictionary, "trace", "count");
    }
}

static void add_samples(Pprof__Profile *message, struct parts *parts, const struct profile *profile)
{
    size_t count = message->n_samples = profile->samples.count;
    message->samples = parts_messages(parts, &pprof__sample__descriptor, count);
    Pprof__Label **labels = parts_messages(parts, &pprof__label__descriptor, count);
    uint64_t *values = parts_array(parts, count, 2 * sizeof *values);
    for (size_t i = 0; i < count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        Pprof__Sample *item = message->samples[i];
        item->n_location_ids = stack_at(profile->dictionary, sample->stack).depth;
        item->location_ids = profile->dictionary->stacks.entries[sample->stack].data;
        item->values = &values[2 * i];
        if (message->n_sample_types == 2)
            item->values[item->n_values++] = sample->count;
        item->values[item->n_values++] = sample->nanoseconds;
        if (sample->state != 0) {
            labels[i]->key = intern_string(profile->dictionary, "state");
            labels[i]->text = sample->state;
            item->labels = &labels[i];
            item->n_labels = 1;
        }
    }
}

static void add_code(Pprof__Profile *message, struct parts *parts, const struct dictionary *dictionary)
{
    message->n_locations = dictionary->locations.count - 1;
    message->locations = parts_messages(parts, &pprof__location__descriptor, message->n_locations);
    Pprof__Line **lines = parts_messages(parts, &pprof__line__descriptor, message->n_locations);
    for (uint32_t i = 0; i < message->n_locations; i++) {
        const struct location *location = location_at(dictionary, i + 1);
        Pprof__Location *item = message->locations[i];
        item->id = i + 1;
        item->address = location->address;
        item->lines = &lines[i];
        item->n_lines = location->function != 0;
        lines[i]->function_id = location->function;
        lines[i]->line = location->line;
    }
    /* Without a system name, pprof takes a name as it is, and does not try to demangle it. */
    message->n_functions = dictionary->functions.count - 1;
    message->functions = parts_messages(parts, &pprof__function__descriptor, message->n_functions);
    for (uint32_t i = 0; i < message->n_functions; i++) {
        message->functions[i]->id = i + 1;
        message->functions[i]->name = function_at(dictionary, i + 1)->name;
        message->functions[i]->file = function_at(dictionary, i + 1)->file;
    }
}

/* A mapping of all addresses tells pprof to look them up as they are. */
static void add_mapping(Pprof__Profile *message, struct parts *parts, uint32_t file)
{
    bool has_symbols = true;
    for (size_t i = 0; i < message->n_locations; i++) {
        Pprof__Location *location = message->locations[i];
        location->mapping_id = location->address != 0;
        has_symbols = has_symbols && location->n_lines > 0;
    }
    message->n_mappings = 1;
    message->mappings = parts_messages(parts, &pprof__mapping__descriptor, 1);
    Pprof__Mapping *mapping = message->mappings[0];
    mapping->id = 1;
    mapping->memory_limit = UINT64_MAX;
    mapping->file = file;
    mapping->has_functions = mapping->has_files = mapping->has_lines = has_symbols;
}

bool write_pprof(struct text *out, struct profile *profile, const struct format_options *options)
{
    struct dictionary *dictionary = profile->dictionary;
    struct parts parts = {0};
    Pprof__Profile message = PPROF__PROFILE__INIT;
    add_types(&message, &parts, profile);
    add_samples(&message, &parts, profile);
    add_code(&message, &parts, dictionary);
    if (options->binary)
        add_mapping(&message, &parts, intern_string(dictionary, options->binary));
    uint32_t caveat = intern_text(dictionary, text_view(&profile->caveat));
    message.comments = &caveat;
    message.n_comments = caveat != 0;
    message.time_nanos = profile->unix_origin ? profile->unix_origin + profile->start : 0;
    message.duration_nanos = profile->duration;
    message.strings = parts_strings(&parts, dictionary);
    message.n_strings = dictionary->strings.count;
    return protobuf_pack(out, &message.base, &parts);
}
