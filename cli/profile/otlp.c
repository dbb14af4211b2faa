/* OpenTelemetry's profiles. Its dictionary has the model's layout, so every index carries over. */
#include "profile/formats.h"
#include "profile/protobuf.h"

#include "otlp.pb-c.h"

#include <stdlib.h>

static void add_code(Otlp__Dictionary *tables, struct parts *parts, const struct dictionary *dictionary)
{
    tables->n_stacks = dictionary->stacks.count;
    tables->stacks = parts_messages(parts, &otlp__stack__descriptor, tables->n_stacks);
    for (uint32_t i = 0; i < tables->n_stacks; i++) {
        tables->stacks[i]->n_locations = stack_at(dictionary, i).depth;
        tables->stacks[i]->locations = dictionary->stacks.entries[i].data;
    }
    tables->n_locations = dictionary->locations.count;
    tables->locations = parts_messages(parts, &otlp__location__descriptor, tables->n_locations);
    Otlp__Line **lines = parts_messages(parts, &otlp__line__descriptor, tables->n_locations);
    for (uint32_t i = 0; i < tables->n_locations; i++) {
        const struct location *location = location_at(dictionary, i);
        Otlp__Location *item = tables->locations[i];
        item->mapping = tables->n_mappings > 1 && location->address != 0;
        item->address = location->address;
        item->lines = &lines[i];
        item->n_lines = location->function != 0;
        lines[i]->function = location->function;
        lines[i]->line = location->line;
    }
    tables->n_functions = dictionary->functions.count;
    tables->functions = parts_messages(parts, &otlp__function__descriptor, tables->n_functions);
    for (uint32_t i = 0; i < tables->n_functions; i++) {
        tables->functions[i]->name = function_at(dictionary, i)->name;
        tables->functions[i]->file = function_at(dictionary, i)->file;
    }
}

static void add_mappings(Otlp__Dictionary *tables, struct parts *parts, uint32_t file)
{
    tables->mappings = parts_messages(parts, &otlp__mapping__descriptor, 2);
    tables->mappings[1]->memory_limit = UINT64_MAX;
    tables->mappings[1]->file = file;
    tables->n_mappings = file ? 2 : 1;
}

/* The release asks for ids of full length even in the entry that means "none". */
static void add_empty_link(Otlp__Dictionary *tables, struct parts *parts)
{
    enum { TRACE_ID_SIZE = 16, SPAN_ID_SIZE = 8 };
    uint8_t *zeros = parts_array(parts, TRACE_ID_SIZE, 1);
    tables->n_links = 1;
    tables->links = parts_messages(parts, &otlp__link__descriptor, 1);
    tables->links[0]->trace_id = (ProtobufCBinaryData){TRACE_ID_SIZE, zeros};
    tables->links[0]->span_id = (ProtobufCBinaryData){SPAN_ID_SIZE, zeros};
}

/* Returns the attribute of each state, by the index of its string. */
static uint32_t *add_states(Otlp__Dictionary *tables, struct parts *parts, const struct profile *profile)
{
    size_t most = profile->dictionary->strings.count;
    uint32_t *attributes = parts_array(parts, most, sizeof *attributes);
    Otlp__Value **values = parts_messages(parts, &otlp__value__descriptor, most);
    tables->attributes = parts_messages(parts, &otlp__attribute__descriptor, most);
    tables->n_attributes = 1;
    for (uint32_t i = 0; i < profile->samples.count; i++) {
        uint32_t state = profile->samples.items[i].state;
        if (state == 0 || attributes[state] != 0)
            continue;
        attributes[state] = (uint32_t)tables->n_attributes++;
        Otlp__Attribute *attribute = tables->attributes[attributes[state]];
        attribute->key = intern_string(profile->dictionary, "state");
        attribute->value = values[state];
        attribute->value->text = string_at(profile->dictionary, state);
    }
    return attributes;
}

static int by_sample_then_time(const void *left, const void *right)
{
    const struct occurrence *a = left;
    const struct occurrence *b = right;
    if (a->sample != b->sample)
        return a->sample < b->sample ? -1 : 1;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->nanoseconds > b->nanoseconds) - (a->nanoseconds < b->nanoseconds);
}

/* A sample has either its total, or a value and a timestamp for each of its occurrences, which are sorted. */
static void add_values(Otlp__Profile *message, struct parts *parts, const struct profile *profile,
                       bool counts)
{
    const struct sample_set *set = &profile->samples;
    uint64_t *values = parts_array(parts, MAX(set->occurrence_count, set->count), sizeof *values);
    uint64_t *times = parts_array(parts, set->occurrence_count, sizeof *times);
    for (size_t i = 0; i < set->count && set->occurrence_count == 0; i++) {
        values[i] = counts ? set->items[i].count : set->items[i].nanoseconds;
        message->samples[i]->values = &values[i];
        message->samples[i]->n_values = 1;
    }
    uint64_t last = profile->start + MAX(profile->duration, 1) - 1; /* The end itself lies outside. */
    for (size_t i = 0; i < set->occurrence_count; i++) {
        const struct occurrence *occurrence = &set->occurrences[i];
        Otlp__Sample *sample = message->samples[occurrence->sample];
        values[i] = counts ? 1 : occurrence->nanoseconds;
        times[i] = profile->unix_origin + MIN(occurrence->time, last);
        if (sample->n_values == 0) {
            sample->values = &values[i];
            sample->timestamps_unix_nano = &times[i];
        }
        sample->n_timestamps_unix_nano = ++sample->n_values;
    }
}

static void fill_profile(Otlp__Profile *message, struct parts *parts, const struct profile *profile,
                         uint32_t *attributes, bool counts)
{
    const struct profile_terms *terms = &profile_terms[profile->type];
    Otlp__ValueType **types = parts_messages(parts, &otlp__value_type__descriptor, 2);
    types[0]->type = intern_string(profile->dictionary, terms->time_type);
    types[0]->unit = intern_string(profile->dictionary, "nanoseconds");
    if (counts) {
        types[1]->type = intern_string(profile->dictionary, terms->count_type);
        types[1]->unit = intern_string(profile->dictionary, "count");
    }
    message->sample_type = types[counts];
    message->period_type = profile->period ? types[0] : NULL;
    message->period = profile->period;
    message->time_unix_nano = profile->unix_origin ? profile->unix_origin + profile->start : 0;
    message->duration_nano = profile->duration;

    message->n_samples = profile->samples.count;
    message->samples = parts_messages(parts, &otlp__sample__descriptor, message->n_samples);
    for (size_t i = 0; i < message->n_samples; i++) {
        const struct sample *sample = &profile->samples.items[i];
        message->samples[i]->stack = sample->stack;
        message->samples[i]->attributes = &attributes[sample->state];
        message->samples[i]->n_attributes = sample->state != 0;
    }
    add_values(message, parts, profile, counts);
}

bool write_otlp(struct text *out, struct profile *profile, const struct format_options *options)
{
    struct dictionary *dictionary = profile->dictionary;
    struct parts parts = {0};
    Otlp__Dictionary tables = OTLP__DICTIONARY__INIT;
    add_mappings(&tables, &parts, options->binary ? intern_string(dictionary, options->binary) : 0);
    add_code(&tables, &parts, dictionary);
    add_empty_link(&tables, &parts);
    uint32_t *attributes = add_states(&tables, &parts, profile);

    if (profile->unix_origin == 0)
        profile->samples.occurrence_count = 0;
    if (profile->samples.occurrence_count > 0)
        qsort(profile->samples.occurrences, profile->samples.occurrence_count, sizeof(struct occurrence),
              by_sample_then_time);

    /* A profile has one type of value, and viewers show the first profile. */
    Otlp__ScopeProfiles scoped = OTLP__SCOPE_PROFILES__INIT;
    scoped.n_profiles = profile_terms[profile->type].count_type ? 2 : 1;
    scoped.profiles = parts_messages(&parts, &otlp__profile__descriptor, scoped.n_profiles);
    for (size_t i = 0; i < scoped.n_profiles; i++)
        fill_profile(scoped.profiles[i], &parts, profile, attributes, i == 1);
    char payload_format[] = "go-trace";
    if (options->trace) {
        scoped.profiles[0]->original_payload_format = payload_format;
        scoped.profiles[0]->original_payload = (ProtobufCBinaryData){options->trace_size, options->trace};
    }
    tables.strings = parts_strings(&parts, dictionary);
    tables.n_strings = dictionary->strings.count;

    char name[] = "gotrace";
    Otlp__Scope scope;
    otlp__scope__init(&scope);
    scope.name = name;
    scope.version = must_format("%s", gotrace_library_version());
    scoped.scope = &scope;
    Otlp__ResourceProfiles resource = OTLP__RESOURCE_PROFILES__INIT;
    resource.scope_profiles = (Otlp__ScopeProfiles *[]){&scoped};
    resource.n_scope_profiles = 1;
    Otlp__ProfilesData message = OTLP__PROFILES_DATA__INIT;
    message.resource_profiles = (Otlp__ResourceProfiles *[]){&resource};
    message.n_resource_profiles = 1;
    message.dictionary = &tables;

    bool written = protobuf_pack(out, &message.base, &parts);
    free(scope.version);
    return written;
}
