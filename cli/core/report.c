#include "core/report.h"

#include "core/identify.h"
#include "core/values.h"

#include <gotrace/decoder.h>

#include <inttypes.h>
#include <stdlib.h>

static void report_no_trace(struct input *input, const gotrace_error *error)
{
    struct text answer = {0};
    gotrace_text head = input_head(input, INPUT_HEAD_SIZE);
    if (head.size < INPUT_HEAD_SIZE && input_damage(input))
        text_string(&answer, input_damage(input));
    else if (error->status == GOTRACE_E_NOT_A_TRACE)
        identify(&answer, head);
    else if (head.size == GOTRACE_HEADER_SIZE && error->status == GOTRACE_E_TRUNCATED)
        text_string(&answer,
                    "this is a trace's header with no events: tracing was never stopped; call "
                    "trace.Stop before the program exits (os.Exit and log.Fatal skip deferred calls)");
    else
        text_string(&answer, error->message);
    say("%s: %s", input_name(input), text_terminated(&answer));
    text_free(&answer);
}

const gotrace_format *input_format(struct input *input)
{
    gotrace_decoder_options options = {.size = sizeof options, .max_record_size = 128};
    size_t size = gotrace_decoder_size(&options);
    void *memory = must_resize(NULL, size, 1);
    gotrace_decoder *decoder = NULL;
    (void)gotrace_decoder_init(&decoder, memory, size, &options);

    gotrace_text head = input_head(input, GOTRACE_HEADER_SIZE + 1);
    gotrace_decoder_from_memory(decoder, head.data, head.size);
    unsigned version = 0;
    gotrace_event event;
    bool known = gotrace_decoder_version(decoder, &version) == GOTRACE_OK &&
                 (head.size > GOTRACE_HEADER_SIZE || gotrace_decoder_next(decoder, &event) == GOTRACE_OK);
    if (!known)
        report_no_trace(input, gotrace_decoder_error(decoder));
    free(memory);
    return known ? gotrace_format_find(version) : NULL;
}

void report_no_start(gotrace_status status)
{
    say("cannot start reading: %s",
        status == GOTRACE_E_LIMIT ? "--max-memory is too low" : gotrace_status_name(status));
}

void report_error(const char *name, const gotrace_error *error)
{
    say("%s: %s at byte %" PRIu64 ": %s%s", name, gotrace_status_name(error->status), error->offset,
        error->message, error->limit == GOTRACE_LIMIT_MEMORY ? "; --max-memory raises it" : "");
}

static void report_loss(struct input *input, uint64_t delivered)
{
    static const char advice[] = "'gotrace repair' keeps all that can be kept";
    uint64_t size = 0;
    if (!input_measure(input, &size))
        say("%s: only %s bytes were delivered, of a stream that has not ended; %s", input_name(input),
            show_count(delivered).text, advice);
    else if (size > delivered)
        say("%s: %" PRIu64 " of its %" PRIu64 " bytes were not delivered; %s", input_name(input),
            size - delivered, size, advice);
    else
        say("%s: %s", input_name(input), advice);
}

int report_outcome(struct input *input, const gotrace_error *error, uint64_t delivered, bool has_output)
{
    gotrace_status status = error->status;
    /* No sound trace comes near any limit but that of memory. */
    bool damaged = status == GOTRACE_E_TRUNCATED || status == GOTRACE_E_CORRUPT ||
                   (status == GOTRACE_E_LIMIT && error->limit != GOTRACE_LIMIT_MEMORY);
    if (status != GOTRACE_OK)
        report_error(input_name(input), error);
    if (damaged && delivered != BEYOND_REPAIR)
        report_loss(input, delivered);
    if (input_damage(input))
        say("%s: %s", input_name(input), input_damage(input));
    if (status == GOTRACE_OK && !input_damage(input))
        return EXIT_DONE;
    return has_output && (damaged || status == GOTRACE_OK) ? EXIT_PARTIAL : EXIT_FAILED;
}

void report_warning(const char *name, const gotrace_warning *warning)
{
    struct text times = {0};
    if (warning->count > 1)
        text_format(&times, " (%s like this)", show_count(warning->count).text);
    say("%s: warning at byte %" PRIu64 ": %s%s", name, warning->offset, warning->message,
        text_terminated(&times));
    text_free(&times);
}
