#include "deeds.h"

#include "common/hash.h"

#include <gotrace/reader.h>

static bool is_deed(const gotrace_event *event)
{
    const char *name = gotrace_type_name(event->type);
    return !strstr(name, "Status") && !strstr(name, "Active") && event->type != GOTRACE_EV_CLOCK_SNAPSHOT &&
           event->type != GOTRACE_EV_END_OF_GENERATION && event->type != GOTRACE_EV_EXPERIMENTAL_BATCH;
}

static uint64_t hash_text(gotrace_text text, uint64_t hash)
{
    const size_t most = 1024; /* What the latest format holds. */
    return gt_hash(text.data, text.size < most ? text.size : most, hash);
}

static void note_field(struct deed *deed, const gotrace_event *event, gotrace_field field)
{
    gotrace_text text;
    gotrace_stack stack;
    uint64_t number = 0;
    if (gotrace_event_text(event, field, &text)) {
        deed->words = hash_text(text, deed->words);
    } else if (gotrace_event_stack(event, field, &stack)) {
        for (size_t i = 0; i < stack.count; i++)
            deed->words = hash_text(stack.frames[i].file, deed->words + stack.frames[i].line);
        deed->numbers += stack.count;
    } else if (field != GOTRACE_FIELD_DT && field != GOTRACE_FIELD_SEQ && field != GOTRACE_FIELD_TICKS &&
               gotrace_event_number(event, field, &number)) {
        deed->numbers = gt_hash(&number, sizeof number, deed->numbers);
    }
}

/* Only its time places a CPU sample among the other events, so those come last. */
static int by_thread(const void *left, const void *right)
{
    const struct deed *a = left;
    const struct deed *b = right;
    int order = (a->type == GOTRACE_EV_CPU_SAMPLE) - (b->type == GOTRACE_EV_CPU_SAMPLE);
    order = order ? order : (a->thread > b->thread) - (a->thread < b->thread);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

struct deeds load_deeds(const char *path)
{
    struct bytes trace = load_file(path);
    struct deeds deeds = {calloc(trace.size, sizeof *deeds.items), 0};
    assert_non_null(deeds.items);
    gotrace_reader *reader = NULL;
    gotrace_reader_options options = {.size = sizeof options, .mode = GOTRACE_MODE_STRICT};
    assert_int_equal(gotrace_reader_create(&reader, &options), GOTRACE_OK);
    gotrace_reader_from_memory(reader, trace.data, trace.size);
    uint64_t origin = UINT64_MAX;
    for (gotrace_event event; gotrace_reader_next(reader, &event) == GOTRACE_OK;) {
        origin = event.time < origin ? event.time : origin;
        if (!is_deed(&event))
            continue;
        struct deed *deed = &deeds.items[deeds.count];
        *deed = (struct deed){event.time - origin,     event.thread, event.goroutine, GOTRACE_NONE,
                              .position = deeds.count, event.type};
        deeds.count++;
        (void)gotrace_event_number(&event, GOTRACE_FIELD_TARGET, &deed->target);
        for (size_t i = 0; i < event.schema->field_count; i++)
            note_field(deed, &event, event.schema->fields[i].field);
    }
    assert_int_equal(gotrace_reader_error(reader)->status, GOTRACE_OK);
    gotrace_reader_destroy(reader);
    free(trace.data);
    qsort(deeds.items, deeds.count, sizeof *deeds.items, by_thread);
    return deeds;
}

static size_t next_expected(struct deeds deeds, size_t from)
{
    while (from < deeds.count && deeds.items[from].type == 0)
        from++;
    return from;
}

void assert_same_deeds(struct deeds want, struct deeds got, uint64_t slack)
{
    size_t i = next_expected(want, 0);
    size_t j = next_expected(got, 0);
    for (; i < want.count && j < got.count; i = next_expected(want, i + 1), j = next_expected(got, j + 1)) {
        const struct deed *a = &want.items[i];
        const struct deed *b = &got.items[j];
        if (a->type != b->type || a->thread != b->thread || a->numbers != b->numbers ||
            a->words != b->words || b->time - a->time > slack)
            fail_msg("%s at %llu became %s at %llu", gotrace_type_name(a->type), (unsigned long long)a->time,
                     gotrace_type_name(b->type), (unsigned long long)b->time);
    }
    assert_int_equal(want.count - i, 0);
    assert_int_equal(got.count - j, 0);
    free(want.items);
    free(got.items);
}

static void check_both_forms(void (*check)(struct random *, uint64_t), struct random *random, uint64_t slack)
{
    check(random, slack);
    shell(0, "gotrace convert in -o in");
    check(random, 0);
}

void for_each_trace(void (*check)(struct random *random, uint64_t slack))
{
    static const char *const real[] = {"go1.5/tour",           "go1.11/busy",           "go1.21/tour",
                                       "go1.22/cgo-callbacks", "go1.23/generations",    "go1.26/busy",
                                       "go1.26/tour",          "go1.26/flight-recorder"};
    static const char *const formats[] = {"1.22", "1.23", "1.25", "1.26"};
    struct random random = {15};
    for (size_t i = 0; i < COUNT_OF(real); i++) {
        shell(0, "cat \"$DATA/%s.trace\" >in", real[i]);
        check_both_forms(check, &random, 16);
    }
    for (size_t seed = 0; seed < 16; seed++) {
        shell(0, "gotrace gen --seed %zu --events 1500 --to %s -o in", seed,
              formats[seed % COUNT_OF(formats)]);
        check_both_forms(check, &random, 1500); /* It may tie any number of events. */
    }
}
