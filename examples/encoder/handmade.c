/* Writes a small trace to test a consumer with: one goroutine, which blocks on a channel for good.
 *
 *     handmade > blocked.trace
 *
 * It states no batch, section or size; the encoder supplies those. */
#include <gotrace/gotrace.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static gotrace_builder builder;
static gotrace_encoder *encoder;

static void check(gotrace_status status, const char *message)
{
    if (status != GOTRACE_OK) {
        fprintf(stderr, "%s: %s\n", gotrace_status_name(status), message);
        exit(1);
    }
}

static void emit(gotrace_status built)
{
    check(built, builder.message);
    gotrace_status status = gotrace_encoder_emit(encoder, &builder.event);
    check(status, gotrace_encoder_error(encoder)->message);
}

#define EMIT(...) emit(GOTRACE_BUILD(&builder, 0, __VA_ARGS__))

int main(void)
{
    size_t size = gotrace_encoder_size(NULL);
    void *memory = malloc(size);
    check(gotrace_encoder_init(&encoder, memory, size, NULL), "no memory");
    gotrace_encoder_to_fd(encoder, STDOUT_FILENO);

    EMIT(GOTRACE_EV_FREQUENCY, GOTRACE_NUMBER(FREQUENCY, 1000000000));
    EMIT(GOTRACE_EV_CLOCK_SNAPSHOT, GOTRACE_NUMBER(DT, 1), GOTRACE_NUMBER(MONO, 1), GOTRACE_NUMBER(SEC, 1));

    enum { REASON = 1, FUNCTION, FILE_NAME };
    EMIT(GOTRACE_EV_STRING, GOTRACE_NUMBER(ID, REASON), GOTRACE_TEXT(DATA, "chan receive"));
    EMIT(GOTRACE_EV_STRING, GOTRACE_NUMBER(ID, FUNCTION), GOTRACE_TEXT(DATA, "main.main"));
    EMIT(GOTRACE_EV_STRING, GOTRACE_NUMBER(ID, FILE_NAME), GOTRACE_TEXT(DATA, "main.go"));
    gotrace_wire_frame frame = {.pc = 0x401000, .function_id = FUNCTION, .file_id = FILE_NAME, .line = 12};
    EMIT(GOTRACE_EV_STACK, GOTRACE_NUMBER(ID, 1), GOTRACE_FRAMES(&frame, 1));

    EMIT(GOTRACE_EV_PROC_STATUS, GOTRACE_NUMBER(STATUS, GOTRACE_PROC_RUNNING), GOTRACE_CONTEXT(THREAD, 100));
    EMIT(GOTRACE_EV_GO_STATUS, GOTRACE_NUMBER(TARGET, 1), GOTRACE_NUMBER(STATUS, GOTRACE_GOROUTINE_RUNNING));
    EMIT(GOTRACE_EV_GO_BLOCK, GOTRACE_NUMBER(DT, 500), GOTRACE_NUMBER(REASON, REASON),
         GOTRACE_NUMBER(STACK, 1));

    gotrace_status status = gotrace_encoder_finish(encoder);
    check(status, gotrace_encoder_error(encoder)->message);
    free(memory);
    return 0;
}
