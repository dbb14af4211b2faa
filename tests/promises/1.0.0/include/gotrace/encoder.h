/* The encoder: events to lexically valid bytes, in the caller's memory. And the builder, which makes
 * events for the encoder or the writer out of a type and named fields.
 *
 *     gotrace_builder b;
 *     gotrace_encoder_to_fd(enc, fd);
 *     GOTRACE_BUILD(&b, 0, GOTRACE_EV_GO_START, GOTRACE_NUMBER(TARGET, 7), GOTRACE_CONTEXT(THREAD, 1));
 *     gotrace_encoder_emit(enc, &b.event);
 *     gotrace_encoder_finish(enc);
 *
 * The decoder reads all that the encoder accepts. Whether it makes sense is not checked: that is the
 * writer's job. The encoder supplies the framing that the caller leaves out:
 * - the header, and the `size` of every batch;
 * - a batch, where there is none, where an event knows another thread (v1: proc) than its batch's, or
 *   in v2 where the batch is full, is of another section, or is later than the event;
 * - the Strings, Stacks, CPUSamples or Sync that opens a section;
 * - from 1.26, the EndOfGeneration that a Sync calls for, when the generation changes or at the finish.
 * Its own batches are of the latest generation (at first 1), or of the next after an EndOfGeneration. */
#ifndef GOTRACE_ENCODER_H
#define GOTRACE_ENCODER_H

#include <gotrace/event.h>

#ifdef __cplusplus
extern "C++" {
#include <initializer_list>
}
extern "C" {
#endif

typedef struct gotrace_encoder gotrace_encoder;

/** Bits of gotrace_encoder_options.flags. */
enum gotrace_encoder_flag {
    /** Add no record: refuse an event that would need one, and leave generations as they are. Events
     *  go into the caller's latest batch, whatever thread or proc they know. */
    GOTRACE_ENCODER_VERBATIM = 1 << 0
};

typedef struct gotrace_encoder_options {
    uint32_t size;    /**< sizeof this struct. */
    uint32_t version; /**< A format, or a Go release that writes it; by default the latest. */
    uint32_t flags;   /**< Bits of gotrace_encoder_flag. */
} gotrace_encoder_options;

/** The bytes that an encoder needs (about 200 KiB), or 0 for invalid options. */
GOTRACE_API size_t gotrace_encoder_size(const gotrace_encoder_options *options);

/** Make an encoder in `memory`, of any alignment. It lives there, cannot be moved and needs no cleanup.
 *  @retval GOTRACE_OK             `*encoder` is ready to be given an output.
 *  @retval GOTRACE_E_UNSUPPORTED  There is no such format, or an option is of a later release.
 *  @retval GOTRACE_E_MISUSE       `size` is too small. */
GOTRACE_API gotrace_status gotrace_encoder_init(gotrace_encoder **encoder, void *memory, size_t size,
                                                const gotrace_encoder_options *options);

/** Start a new trace, on an output that must outlast it. Each of these resets first. The file descriptor
 *  must be blocking, and stays the caller's to close. Filling the memory is GOTRACE_E_IO. */
GOTRACE_API void gotrace_encoder_to_memory(gotrace_encoder *encoder, void *memory, size_t size);
GOTRACE_API void gotrace_encoder_to_fd(gotrace_encoder *encoder, int fd);
GOTRACE_API void gotrace_encoder_to_callback(gotrace_encoder *encoder, gotrace_write_fn write, void *context);

/** Write an event: its schema's `args` and `data`, as the runtime would. Nothing of it is borrowed.
 *  If it knows its ticks, `dt` is derived from them (but for a v1 CPUSample, whose ticks are the sample's).
 *  An event of an older format is mapped field by field: an absent generation is 1, anything else 0, and
 *  a text or stack is cut to what the format holds.
 *  @retval GOTRACE_OK
 *  @retval GOTRACE_LOSSY          Written without a text or frames, or left out: the format has no place
 *                                 for them, or they are in `resolved` and have no id.
 *  @retval GOTRACE_E_UNSUPPORTED  The event is of a newer format.
 *  @retval GOTRACE_E_LIMIT        A text or stack is longer than its own format allows.
 *  @retval GOTRACE_E_MISUSE       The event is malformed (such as a v1 String that is empty, or whose id
 *                                 is 0 or taken), or there is no output, or the trace is finished.
 *  @retval GOTRACE_E_IO           This alone repeats until a reset. After the other failures nothing of
 *                                 the event is written, and the encoder stays usable. */
GOTRACE_API gotrace_status gotrace_encoder_emit(gotrace_encoder *encoder, const gotrace_event *event);

/** Write out all events so far. In v2 that ends the batch; a verbatim encoder holds its batch back instead.
 *  Results are those of gotrace_encoder_emit. */
GOTRACE_API gotrace_status gotrace_encoder_flush(gotrace_encoder *encoder);

/** End the trace and write out all of it. With no event emitted, it holds one empty batch.
 *  Results are those of gotrace_encoder_emit, and:
 *  @retval GOTRACE_E_TRUNCATED  Verbatim only: all is written, but it reads as cut short, since it has no
 *                               record or lacks its last EndOfGeneration. */
GOTRACE_API gotrace_status gotrace_encoder_finish(gotrace_encoder *encoder);

/** The size of the trace so far, in bytes, with those not yet written out. */
GOTRACE_API uint64_t gotrace_encoder_offset(const gotrace_encoder *encoder);

/** The latest failure; never NULL. For a refused event, the offset is the event's own. */
GOTRACE_API const gotrace_error *gotrace_encoder_error(const gotrace_encoder *encoder);

/** Forget the output, the error, and any bytes not yet written out. The options stay. */
GOTRACE_API void gotrace_encoder_reset(gotrace_encoder *encoder);

/* Building events. */

typedef enum gotrace_value_kind {
    GOTRACE_VALUE_END = 0,
    GOTRACE_VALUE_NUMBER = 1,
    GOTRACE_VALUE_TEXT = 2,
    GOTRACE_VALUE_BYTES = 3,
    GOTRACE_VALUE_STACK = 4,
    GOTRACE_VALUE_FRAMES = 5,
    GOTRACE_VALUE_CONTEXT = 6
} gotrace_value_kind;

/** One thing to say about an event. The macros below spell each kind. */
typedef struct gotrace_value {
    uint32_t kind;   /**< A gotrace_value_kind. */
    uint32_t field;  /**< A gotrace_field; for context, the GOTRACE_KNOWS_ flag of its member. */
    uint64_t number; /**< The value, or how many items `data` has. */
    const void *data;
} gotrace_value;

/* clang-format off */
/** A number, or the id of a text or stack: GOTRACE_NUMBER(TARGET, 7). */
#define GOTRACE_NUMBER(field, number) {GOTRACE_VALUE_NUMBER, GOTRACE_FIELD_##field, (uint64_t)(number), NULL}
/** A text, terminated or counted: GOTRACE_TEXT(REASON, "chan send"). */
#define GOTRACE_TEXT(field, text) {GOTRACE_VALUE_TEXT, GOTRACE_FIELD_##field, 0, (text)}
#define GOTRACE_BYTES(field, data, size) {GOTRACE_VALUE_BYTES, GOTRACE_FIELD_##field, (uint64_t)(size), (data)}
/** An array of gotrace_frame, for the writer: GOTRACE_STACK(TARGET_STACK, frames, 2). */
#define GOTRACE_STACK(field, frames, count) {GOTRACE_VALUE_STACK, GOTRACE_FIELD_##field, (uint64_t)(count), (frames)}
/** An array of gotrace_wire_frame, for a Stack record. */
#define GOTRACE_FRAMES(frames, count) {GOTRACE_VALUE_FRAMES, GOTRACE_FIELD_FRAMES, (uint64_t)(count), (frames)}
/** The event's TICKS, TIME, THREAD, PROC or GOROUTINE: GOTRACE_CONTEXT(TIME, 1000). */
#define GOTRACE_CONTEXT(member, number) {GOTRACE_VALUE_CONTEXT, GOTRACE_KNOWS_##member, (uint64_t)(number), NULL}
/* clang-format on */

/** A built event, with room for what it points at. It needs no initialisation or cleanup. */
typedef struct gotrace_builder {
    gotrace_event event;
    gotrace_resolved resolved;
    char message[128];              /**< Why the latest build was not GOTRACE_OK; otherwise empty. */
    uint8_t frame_bytes[1000 * 40]; /**< Enough for any Stack record. */
} gotrace_builder;

/** Build `builder->event` for a format (as gotrace_format_find takes it: 0 is the latest, which the
 *  writer wants). `values` ends with one of kind GOTRACE_VALUE_END. Fields that it leaves out are 0 or empty.
 *  The event borrows their texts and stacks, and lasts until the builder is moved or used again.
 *
 *  Where v1 has several records for a type, the one that fits best is taken: a GoBlock with the reason
 *  "chan send" is a GoBlockSend, and a GoStart without `seq` a GoStartLocal. A text may be given together
 *  with its id, and each format then takes the one that it needs.
 *  @retval GOTRACE_OK
 *  @retval GOTRACE_LOSSY          Built without a value that only other formats have a place for.
 *  @retval GOTRACE_E_UNSUPPORTED  There is no such format, or it has no such record.
 *  @retval GOTRACE_E_LIMIT        A Stack has more than 1000 frames, or a text 4 GiB or more.
 *  @retval GOTRACE_E_MISUSE       No format has such a field in this type.
 *  After a failure the event has no schema, so that the encoder and the writer refuse it. */
GOTRACE_API gotrace_status gotrace_event_build(gotrace_builder *builder, unsigned version, gotrace_type type,
                                               const gotrace_value *values);

/** gotrace_event_build with the values in place: GOTRACE_BUILD(builder, version, type, values...). */
#define GOTRACE_BUILD(builder, version, ...)                                                                 \
    GOTRACE_BUILD_ENDED(builder, version, __VA_ARGS__, {GOTRACE_VALUE_END, 0, 0, NULL})

#ifdef __cplusplus
#define GOTRACE_BUILD_ENDED(builder, version, type, ...)                                                     \
    gotrace_event_build(builder, version, type, std::initializer_list<gotrace_value>{__VA_ARGS__}.begin())
}
#else
#define GOTRACE_BUILD_ENDED(builder, version, type, ...)                                                     \
    gotrace_event_build(builder, version, type, (const gotrace_value[]){__VA_ARGS__})
#endif
#endif
