/* The fast way to decode: a run of plain timed events and short logs, far enough from the end of the bytes.
 *
 * A kernel stops in front of anything else, well-formed or not, and leaves it to gt_record_parse.
 * So kernels report no errors, and all paths give the same ones. */
#ifndef GT_RUN_H
#define GT_RUN_H

#include "decoder/decoder.h"

#include <stdalign.h>

/* On Windows, GCC spills wide vectors to a stack that it has not aligned for them. */
#if defined(__x86_64__) && defined(__GNUC__) && (!defined(_WIN32) || defined(__clang__))
#define GT_HAVE_VECTORS 1
#endif

/* A longer log goes the careful way, and so is never skimmed: its length may be false. */
#define GT_RUN_MAX_TEXT 60000

/* The members of gotrace_event that a record's first byte settles, laid out as they are there. */
typedef struct {
    const gotrace_schema *schema;
    const gotrace_resolved *resolved;
    const uint8_t *data;
    uint32_t data_size;
    uint16_t type;
    uint16_t flags;
} gt_event_head;

/* All that a kernel needs for one first byte, in one cache line. */
typedef struct {
    alignas(64) gt_event_head head;
    uint8_t arg_count;  /* 0 if this is no plain timed event */
    uint8_t has_length; /* v1: the arguments stand behind their length */
    uint8_t mode_index; /* v1: where a region's mode is, or 0 */
    uint8_t has_text;   /* v1: a length and bytes follow the arguments */

    /* A vector kernel takes the first byte for a varint, or for the low bits of the next one. */
    uint8_t first_arg;     /* how many varints come before the first argument's */
    uint8_t shifts[8];     /* to the right, for each of those that follow; 32 clears one */
    uint16_t refusals;     /* a bit for each that must be short, and GT_ALWAYS_REFUSED */
    uint32_t length_check; /* all ones with has_length */
} gt_shape;

#define GT_ALWAYS_REFUSED 0x100

#define GT_WINDOW_BYTES 1024

/* A stretch of input as the AVX2 kernel has split it into varints. Vector stores overrun the counts. */
typedef struct {
    const uint8_t *bytes; /* NULL when the window is stale */
    size_t count;
    size_t next;
    alignas(32) uint32_t values[GT_WINDOW_BYTES + 16]; /* all ones for more than 28 bits */
    uint16_t starts[GT_WINDOW_BYTES + 16];
    uint8_t first_bytes[GT_WINDOW_BYTES + 32];
    uint8_t steps[GT_WINDOW_BYTES + 32];   /* varints in the record that would start here */
    uint8_t double_steps[GT_WINDOW_BYTES]; /* in that and the next */
} gt_window;

/* Not a power of two, or the arrays would crowd into the same sets of the cache. */
#define GT_WIDE_BYTES (33 * (size_t)64)

_Static_assert(GT_WIDE_BYTES >= GT_WINDOW_BYTES + GT_RUN_MARGIN, "it is the most that a kernel sees at once");

/* The same for the AVX-512 kernel. Its arrays have an entry for each varint. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
    uint64_t starts[GT_WIDE_BYTES / 64]; /* a bit for each byte that starts a varint */
    size_t counts[GT_WIDE_BYTES / 64];   /* of the varints before each word of those */
    alignas(64) uint32_t values[GT_WIDE_BYTES + 16];
    union { /* The second stage overwrites the first, to stay in the cache. */
        struct {
            uint8_t planes[4][GT_WIDE_BYTES]; /* the first four bytes from each varint's start */
            uint8_t places[GT_WIDE_BYTES];    /* that start, modulo 64 */
        } varints;
        struct {
            uint8_t slots[GT_WIDE_BYTES]; /* of the mold */
            uint8_t first_args[GT_WIDE_BYTES];
            uint8_t steps[GT_WIDE_BYTES];        /* varints in the record; 0 if it is not simple */
            uint8_t double_steps[GT_WIDE_BYTES]; /* in it and the next; 0 unless both are */
            uint8_t sizes[GT_WIDE_BYTES];        /* in bytes */
            uint8_t quad_steps[GT_WIDE_BYTES];   /* the same for four */
        } records;
    };
} gt_wide_window;

/* What the AVX-512 kernel fills an event from, in one vector. */
typedef struct {
    alignas(64) gt_event_head head;
    uint32_t shifts[8];
} gt_mold;

/* The shapes without a text, each in the slot of its first byte's low six bits. */
typedef struct {
    gt_mold all[64];
    uint8_t first_bytes[64];
    uint8_t first_args[64];
    uint8_t steps[64];   /* 0 in a free slot */
    uint8_t region_byte; /* v1: the first byte of a region */
    uint8_t mode_place;  /* how many varints come before its mode */
    unsigned stop_type;  /* whose steps a skim has cleared */
} gt_molds;

typedef struct gt_kernel gt_kernel;
struct gt_kernel {
    gt_shape shapes[256];
    /* Decodes up to `capacity` events, moves the run past them and returns their number. */
    size_t (*decode)(gt_kernel *kernel, gt_run *run, gotrace_event *events, size_t capacity);
    /* Moves the run past such events, as far as one of `stop_type`. NULL if that is no faster. */
    void (*skim)(gt_kernel *kernel, gt_run *run, unsigned stop_type);
    size_t dt_index;
    size_t max_text;
    bool has_lengths;       /* some shape has */
    uint8_t steps[64];      /* by the low six bits of a first byte */
    uint64_t set_bits[256]; /* for each mask, the positions of its bits, a byte each */
    gt_molds molds;
    union {
        gt_window window;
        gt_wide_window wide;
    };
};

/* Of those that this processor runs. It runs all before that one too. */
gotrace_path gt_fastest_path(void);

void gt_kernel_init(gt_kernel *kernel, const gt_grammar *grammar, gotrace_path path);

/* Call this before the bytes that a kernel last saw change or go. */
static inline void gt_kernel_forget(gt_kernel *kernel)
{
    kernel->window.bytes = NULL;
    kernel->wide.bytes = NULL;
}

size_t gt_decode_portable(gt_kernel *kernel, gt_run *run, gotrace_event *events, size_t capacity);
size_t gt_decode_avx2(gt_kernel *kernel, gt_run *run, gotrace_event *events, size_t capacity);
size_t gt_decode_avx512(gt_kernel *kernel, gt_run *run, gotrace_event *events, size_t capacity);
/* For formats whose `dt` comes first. */
void gt_skim_avx2(gt_kernel *kernel, gt_run *run, unsigned stop_type);
void gt_skim_avx512(gt_kernel *kernel, gt_run *run, unsigned stop_type);
/* Derives the molds from the shapes. */
void gt_prepare_avx512(gt_kernel *kernel);

#endif
