/* Whatever the reader yields, in any mode, the writer writes, and the strict reader accepts that with the
 * same events in the same order. The input also picks the format, the generations' size and a start.
 * A v1 format moves events between threads, so there only the annotations are compared. */
#include "fuzz.h"

#include <gotrace/gotrace.h>

#include <string.h>
#include <xxhash.h>

typedef struct {
    uint8_t *data;
    size_t size, capacity;
} buffer;

static int append(void *context, const void *data, size_t size)
{
    buffer *out = context;
    if (size > out->capacity - out->size) {
        out->capacity = 2 * (out->size + size);
        uint8_t *grown = realloc(out->data, out->capacity);
        REQUIRE(grown);
        out->data = grown;
    }
    memcpy(out->data + out->size, data, size);
    out->size += size;
    return 0;
}

/* The writer restates, merges and moves these as it sees fit. */
static bool is_free_to_change(const gotrace_event *event)
{
    switch (event->type) {
    case GOTRACE_EV_PROC_STATUS:
    case GOTRACE_EV_GO_STATUS:
    case GOTRACE_EV_GO_STATUS_STACK:
    case GOTRACE_EV_GC_ACTIVE:
    case GOTRACE_EV_GC_SWEEP_ACTIVE:
    case GOTRACE_EV_GC_MARK_ASSIST_ACTIVE:
    case GOTRACE_EV_CPU_SAMPLE:
    case GOTRACE_EV_CLOCK_SNAPSHOT:
    case GOTRACE_EV_EXPERIMENTAL_BATCH:
    case GOTRACE_EV_END_OF_GENERATION:
        return true;
    default:
        return false;
    }
}

static uint64_t mix_annotation(uint64_t digest, const gotrace_event *event)
{
    if (event->type < GOTRACE_EV_USER_TASK_BEGIN || event->type > GOTRACE_EV_USER_LOG)
        return digest;
    uint64_t facts[] = {event->type, 0};
    gotrace_event_number(event, GOTRACE_FIELD_TASK, &facts[1]);
    for (size_t slot = 0; event->resolved && slot < 2; slot++)
        digest = XXH3_64bits_withSeed(event->resolved->texts[slot].data, event->resolved->texts[slot].size,
                                      digest);
    return XXH3_64bits_withSeed(facts, sizeof facts, digest);
}

static uint64_t mix(const gotrace_format *format, uint64_t digest, const gotrace_event *event)
{
    if (format->family == 1)
        return gotrace_format_schema(format, GOTRACE_EV_USER_LOG) ? mix_annotation(digest, event) : digest;
    uint64_t facts[] = {event->type, event->thread, event->proc, event->goroutine, 0};
    gotrace_event_number(event, GOTRACE_FIELD_TARGET, &facts[4]);
    return is_free_to_change(event) ? digest : XXH3_64bits_withSeed(facts, sizeof facts, digest);
}

static gotrace_reader *open_reader(gotrace_mode mode, const uint8_t *data, size_t size)
{
    gotrace_reader_options options = {.size = sizeof options, .mode = mode, .max_memory = 256 << 20};
    gotrace_reader *reader;
    REQUIRE(gotrace_reader_create(&reader, &options) == GOTRACE_OK);
    gotrace_reader_from_memory(reader, data, size);
    return reader;
}

static void require_ok(gotrace_status status, gotrace_status expected, const gotrace_error *error)
{
    if (status != expected)
        fprintf(stderr, "at %llu: %s\n", (unsigned long long)error->offset, error->message);
    REQUIRE(status == expected);
}

static uint64_t read_back(const gotrace_format *format, const buffer *out)
{
    gotrace_reader *reader = open_reader(GOTRACE_MODE_STRICT, out->data, out->size);
    gotrace_event event;
    gotrace_status status;
    uint64_t digest = 0;
    while ((status = gotrace_reader_next(reader, &event)) == GOTRACE_OK)
        digest = mix(format, digest, &event);
    require_ok(status, GOTRACE_END, gotrace_reader_error(reader));
    gotrace_reader_destroy(reader);
    return digest;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const gotrace_mode modes[] = {GOTRACE_MODE_SALVAGE, GOTRACE_MODE_SALVAGE, GOTRACE_MODE_SALVAGE,
                                         GOTRACE_MODE_LENIENT};
    /* Each family gets half of the inputs. */
    static const uint32_t versions[] = {5, 7, 8, 9, 10, 11, 19, 21, 22, 23, 25, 26, 22, 23, 25, 26};
    uint64_t dice = XXH3_64bits(data, size);
    const gotrace_format *format = gotrace_format_find(versions[dice >> 60]);
    gotrace_writer_options options = {
        .size = sizeof options,
        .version = format->version,
        .generation_size = dice & 16 ? 0 : 1000 + size / 16,
    };
    uint64_t skipped = dice >> 5 & 3 ? 0 : (dice >> 8) % (1 + size / 16);
    gotrace_reader *reader = open_reader(modes[dice & 3], data, size);
    gotrace_writer *writer;
    buffer out = {0};
    REQUIRE(gotrace_writer_create(&writer, &options) == GOTRACE_OK);
    gotrace_writer_to_callback(writer, append, &out);

    gotrace_event event;
    uint64_t digest = 0;
    uint64_t gomaxprocs = 0;
    for (uint64_t index = 0; gotrace_reader_next(reader, &event) == GOTRACE_OK; index++) {
        gotrace_status status = (index < skipped ? gotrace_writer_skip : gotrace_writer_emit)(writer, &event);
        /* A trace cannot open in some states that only a crafted one reaches. */
        if (status == GOTRACE_E_MISUSE && skipped && index >= skipped)
            break;
        require_ok(status, GOTRACE_OK, gotrace_writer_error(writer));
        digest = mix(format, digest, &event);
        gotrace_event_number(&event, GOTRACE_FIELD_PROCS, &gomaxprocs);
    }
    uint64_t bound = gotrace_writer_offset(writer);
    require_ok(gotrace_writer_finish(writer), GOTRACE_OK, gotrace_writer_error(writer));
    REQUIRE(gotrace_writer_offset(writer) == out.size && (bound == 0 || out.size <= bound));

    uint64_t digest_read = read_back(format, &out);
    /* The writer adds events to a slice, for format 1.22, and for GOMAXPROCS. */
    REQUIRE(digest_read == digest || skipped || options.version == 22 ||
            (format->family == 2 && gomaxprocs == 0));
    gotrace_writer_destroy(writer);
    gotrace_reader_destroy(reader);
    free(out.data);
    return 0;
}
