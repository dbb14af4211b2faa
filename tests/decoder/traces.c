/* Real traces, from every Go release. */
#include "agree.h"

#include <inttypes.h>
#include <stdio.h>

/* Each line of digests.txt has a trace's name, the records that Go's wire reader counts in it, and the
 * digest of our events as it was when `oracle/conform wire` passed. */
static void every_trace_has_its_count_and_digest(void **state)
{
    (void)state;
    struct bytes digests = load_testdata("digests.txt");
    struct paths paths = list_testdata(VALID_TRACES);
    size_t wrong = 0;
    for (size_t i = 0; i < paths.count; i++) {
        const char *name = paths.items[i].text + sizeof TESTDATA;
        struct bytes trace = load_testdata(name);
        struct transcript got = decode_every_way(name, (struct plan){0}, trace.data, trace.size);
        assert_int_equal(got.status, GOTRACE_END);
        assert_int_equal(got.offset, trace.size);
        char line[sizeof(struct path) + 64];
        snprintf(line, sizeof line, "%s %" PRIu64 " %016" PRIx64 "\n", name, got.events, got.digest);
        if (!strstr((const char *)digests.data, line)) {
            print_error("not in digests.txt: %s", line);
            wrong++;
        }
        free(trace.data);
    }
    assert_int_equal(wrong, 0);
    free(paths.items);
    free(digests.data);
}

struct tally {
    uint64_t creations;
    uint64_t channel_blocks;
    /* Within a generation, a String record may come before or after the events that name it. */
    uint64_t generation;
    struct {
        uint64_t blocks;
        bool is_channel;
    } reasons[4096];
};

static bool is_channel_reason(gotrace_text text)
{
    return text.size > 5 && memcmp(text.data, "chan ", 5) == 0 &&
           (text.size == strlen("chan send") || text.size == strlen("chan receive"));
}

static void settle_reasons(struct tally *tally)
{
    for (size_t id = 0; id < COUNT_OF(tally->reasons); id++)
        tally->channel_blocks += tally->reasons[id].is_channel ? tally->reasons[id].blocks : 0;
    memset(tally->reasons, 0, sizeof tally->reasons);
}

static void tally_event(struct tally *tally, const gotrace_event *event)
{
    gotrace_text text;
    uint64_t number = 0;
    if (gotrace_event_number(event, GOTRACE_FIELD_GENERATION, &number) && number != tally->generation) {
        settle_reasons(tally);
        tally->generation = number;
    } else if (event->type == GOTRACE_EV_GO_CREATE) {
        assert_true(gotrace_event_number(event, GOTRACE_FIELD_TARGET, &number) && number > 0);
        tally->creations++;
    } else if (event->type == GOTRACE_EV_STRING) {
        assert_true(gotrace_event_number(event, GOTRACE_FIELD_ID, &number));
        assert_true(gotrace_event_text(event, GOTRACE_FIELD_DATA, &text));
        assert_true(number < COUNT_OF(tally->reasons));
        tally->reasons[number].is_channel = is_channel_reason(text);
    } else if (event->type == GOTRACE_EV_GO_BLOCK && gotrace_event_text(event, GOTRACE_FIELD_REASON, &text)) {
        tally->channel_blocks += is_channel_reason(text);
    } else if (event->type == GOTRACE_EV_GO_BLOCK) {
        assert_true(gotrace_event_number(event, GOTRACE_FIELD_REASON, &number));
        assert_true(number < COUNT_OF(tally->reasons));
        tally->reasons[number].blocks++;
    }
}

static void one_program_reads_every_release(void **state)
{
    (void)state;
    /* As Go's readers count them, from Go 1.5 on. */
    static const uint64_t creations[] = {112, 99,  115, 136, 133, 131, 133, 118, 135, 131, 143,
                                         131, 123, 131, 143, 122, 141, 122, 133, 132, 129, 125};
    static const uint64_t channel_blocks[] = {171, 189, 172, 168, 137, 189, 189, 183, 175, 177, 150,
                                              141, 151, 150, 159, 168, 163, 165, 168, 186, 158, 157};
    static struct tally tally;
    void *memory;
    gotrace_decoder *decoder = make_decoder(GOTRACE_PATH_FASTEST, 0, &memory);
    for (unsigned release = 5; release <= 26; release++) {
        char name[32];
        snprintf(name, sizeof name, "go1.%u/tour.trace", release);
        struct bytes trace = load_testdata(name);
        gotrace_decoder_from_memory(decoder, trace.data, trace.size);
        memset(&tally, 0, sizeof tally);
        for (gotrace_event event; gotrace_decoder_next(decoder, &event) == GOTRACE_OK;)
            tally_event(&tally, &event);
        settle_reasons(&tally);
        assert_int_equal(tally.creations, creations[release - 5]);
        assert_int_equal(tally.channel_blocks, channel_blocks[release - 5]);

        unsigned version = 0;
        assert_int_equal(gotrace_decoder_version(decoder, &version), GOTRACE_OK);
        assert_int_equal(version, gotrace_format_find(release)->version);
        free(trace.data);
    }
    free(memory);
}

static void stack_records_have_the_frames_they_announce(void **state)
{
    (void)state;
    void *memory;
    gotrace_decoder *decoder = make_decoder(GOTRACE_PATH_FASTEST, 0, &memory);
    struct paths paths = list_testdata("go1.*/tour.trace");
    for (size_t i = 0; i < paths.count; i++) {
        struct bytes trace = load_file(paths.items[i].text);
        gotrace_decoder_from_memory(decoder, trace.data, trace.size);
        uint64_t deepest = 0;
        for (gotrace_event event; gotrace_decoder_next(decoder, &event) == GOTRACE_OK;) {
            uint64_t announced = 0;
            uint64_t found = 0;
            gotrace_wire_frame frame;
            gotrace_event_number(&event, GOTRACE_FIELD_FRAMES, &announced);
            for (size_t position = 0; gotrace_event_next_frame(&event, &position, &frame);)
                found++;
            assert_int_equal(found, announced);
            deepest = found > deepest ? found : deepest;
        }
        assert_in_range(deepest, 120, 128); /* The workload recurses past the runtime's limit. */
        free(trace.data);
    }
    free(paths.items);
    free(memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_trace_has_its_count_and_digest),
        cmocka_unit_test(one_program_reads_every_release),
        cmocka_unit_test(stack_records_have_the_frames_they_announce),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
