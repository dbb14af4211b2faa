/* The vocabulary of events, and what each trace format holds. All results are static, and the
 * library takes only its own formats and schemas, never copies. A `type` is a gotrace_type, and a `field` a
 * gotrace_field.
 *
 * A format's `version` is the N of its header, "go 1.N trace". Formats 5 to 21 are the v1 family,
 * with one stream for each proc; 22 and later are v2, with one for each thread, in generations. */
#ifndef GOTRACE_FORMAT_H
#define GOTRACE_FORMAT_H

#include <gotrace/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Event types, numbered as Go 1.26 numbers them. The comments list their fields in that format, but
 *  for `dt`; a field marked $ is a text. */
typedef enum gotrace_type {
    /* Framing and tables. The reader yields none of these but CPU_SAMPLE. */
    GOTRACE_EV_EVENT_BATCH = 1, /**< generation, thread, ticks, size */
    GOTRACE_EV_STACKS = 2,
    GOTRACE_EV_STACK = 3, /**< id, frames */
    GOTRACE_EV_STRINGS = 4,
    GOTRACE_EV_STRING = 5, /**< id, $data */
    GOTRACE_EV_CPU_SAMPLES = 6,
    GOTRACE_EV_CPU_SAMPLE = 7, /**< ticks, thread, proc, target, stack */
    GOTRACE_EV_FREQUENCY = 8,  /**< frequency */

    GOTRACE_EV_PROCS_CHANGE = 9, /**< procs, stack */
    GOTRACE_EV_PROC_START = 10,  /**< proc, seq */
    GOTRACE_EV_PROC_STOP = 11,
    GOTRACE_EV_PROC_STEAL = 12,  /**< proc, seq, thread (the one that loses it) */
    GOTRACE_EV_PROC_STATUS = 13, /**< proc, status */

    GOTRACE_EV_GO_CREATE = 14,         /**< target, target_stack, stack */
    GOTRACE_EV_GO_CREATE_SYSCALL = 15, /**< target */
    GOTRACE_EV_GO_START = 16,          /**< target, seq */
    GOTRACE_EV_GO_DESTROY = 17,
    GOTRACE_EV_GO_DESTROY_SYSCALL = 18,
    GOTRACE_EV_GO_STOP = 19,          /**< $reason, stack */
    GOTRACE_EV_GO_BLOCK = 20,         /**< $reason, stack */
    GOTRACE_EV_GO_UNBLOCK = 21,       /**< target, seq, stack */
    GOTRACE_EV_GO_SYSCALL_BEGIN = 22, /**< seq, stack */
    GOTRACE_EV_GO_SYSCALL_END = 23,
    GOTRACE_EV_GO_SYSCALL_END_BLOCKED = 24,
    GOTRACE_EV_GO_STATUS = 25, /**< target, thread, status */

    GOTRACE_EV_STW_BEGIN = 26, /**< $reason, stack */
    GOTRACE_EV_STW_END = 27,
    GOTRACE_EV_GC_ACTIVE = 28,             /**< seq */
    GOTRACE_EV_GC_BEGIN = 29,              /**< seq, stack */
    GOTRACE_EV_GC_END = 30,                /**< seq */
    GOTRACE_EV_GC_SWEEP_ACTIVE = 31,       /**< proc */
    GOTRACE_EV_GC_SWEEP_BEGIN = 32,        /**< stack */
    GOTRACE_EV_GC_SWEEP_END = 33,          /**< swept, reclaimed */
    GOTRACE_EV_GC_MARK_ASSIST_ACTIVE = 34, /**< target */
    GOTRACE_EV_GC_MARK_ASSIST_BEGIN = 35,  /**< stack */
    GOTRACE_EV_GC_MARK_ASSIST_END = 36,
    GOTRACE_EV_HEAP_ALLOC = 37, /**< bytes */
    GOTRACE_EV_HEAP_GOAL = 38,  /**< bytes */

    GOTRACE_EV_GO_LABEL = 39,          /**< $label */
    GOTRACE_EV_USER_TASK_BEGIN = 40,   /**< task, parent, $name, stack */
    GOTRACE_EV_USER_TASK_END = 41,     /**< task, stack */
    GOTRACE_EV_USER_REGION_BEGIN = 42, /**< task, $name, stack */
    GOTRACE_EV_USER_REGION_END = 43,   /**< task, $name, stack */
    GOTRACE_EV_USER_LOG = 44,          /**< task, $key, $value, stack */

    GOTRACE_EV_GO_SWITCH = 45,          /**< target, seq */
    GOTRACE_EV_GO_SWITCH_DESTROY = 46,  /**< target, seq */
    GOTRACE_EV_GO_CREATE_BLOCKED = 47,  /**< target, target_stack, stack */
    GOTRACE_EV_GO_STATUS_STACK = 48,    /**< target, thread, status, stack (the target's) */
    GOTRACE_EV_EXPERIMENTAL_BATCH = 49, /**< experiment, generation, thread, ticks, $data */
    GOTRACE_EV_SYNC = 50,               /**< Framing; not from the reader. */
    GOTRACE_EV_CLOCK_SNAPSHOT = 51,     /**< mono (ns), sec and nsec (Unix time) */
    GOTRACE_EV_END_OF_GENERATION = 52,

    /* GODEBUG=traceallocfree=1 */
    GOTRACE_EV_SPAN = 128,                  /**< id, pages, kind */
    GOTRACE_EV_SPAN_ALLOC = 129,            /**< id, pages, kind */
    GOTRACE_EV_SPAN_FREE = 130,             /**< id */
    GOTRACE_EV_HEAP_OBJECT = 131,           /**< id, type_id */
    GOTRACE_EV_HEAP_OBJECT_ALLOC = 132,     /**< id, type_id */
    GOTRACE_EV_HEAP_OBJECT_FREE = 133,      /**< id */
    GOTRACE_EV_GOROUTINE_STACK = 134,       /**< id, order */
    GOTRACE_EV_GOROUTINE_STACK_ALLOC = 135, /**< id, order */
    GOTRACE_EV_GOROUTINE_STACK_FREE = 136,  /**< id */

    /* v1 records with no successor, beyond any number that Go can use. Only the decoder yields them. */
    GOTRACE_EV_GO_SYS_BLOCK = 256,
    GOTRACE_EV_TIMER_GOROUTINE = 257, /**< target */
    GOTRACE_EV_FUTILE_WAKEUP = 258
} gotrace_type;

/** Every type, in every release, is below this: the length of an array indexed by type. */
#define GOTRACE_TYPE_LIMIT 512

/** The bytes of a trace's header, in every format. From release 1.1. */
#define GOTRACE_HEADER_SIZE 16

/** No format has room for a deeper stack. From release 1.1. */
#define GOTRACE_MAX_FRAMES 1000

/** The fields of events. Their names, in lower case, are the JSON keys. */
typedef enum gotrace_field {
    GOTRACE_FIELD_DT = 1,            /**< Ticks since the batch's previous event. */
    GOTRACE_FIELD_DSEQ = 2,          /**< Format 1.5: the step of the global sequence number. */
    GOTRACE_FIELD_TICKS = 3,         /**< An absolute time on the trace's clock. */
    GOTRACE_FIELD_GENERATION = 4,    /**< The number of a batch's generation. */
    GOTRACE_FIELD_SIZE = 5,          /**< Bytes in a batch. */
    GOTRACE_FIELD_FREQUENCY = 6,     /**< Ticks in a second. */
    GOTRACE_FIELD_ID = 7,            /**< Of the string, stack or allocation that the event is about. */
    GOTRACE_FIELD_FRAMES = 8,        /**< How many frames a Stack record has. */
    GOTRACE_FIELD_DATA = 9,          /**< The bytes of a String or ExperimentalBatch. */
    GOTRACE_FIELD_TARGET = 10,       /**< The goroutine acted upon. */
    GOTRACE_FIELD_PROC = 11,         /**< The proc acted upon. */
    GOTRACE_FIELD_THREAD = 12,       /**< A thread that the event names. */
    GOTRACE_FIELD_SEQ = 13,          /**< The sequence number that orders this event. */
    GOTRACE_FIELD_STATUS = 14,       /**< A gotrace_goroutine_status or gotrace_proc_status. */
    GOTRACE_FIELD_STACK = 15,        /**< Where the event happened. */
    GOTRACE_FIELD_TARGET_STACK = 16, /**< Where a new goroutine starts. */
    GOTRACE_FIELD_PC = 17,           /**< Format 1.5: the address where a new goroutine starts. */
    GOTRACE_FIELD_REASON = 18,       /**< Why a goroutine, or the world, stopped. */
    GOTRACE_FIELD_KIND = 19,         /**< v1: the number of a pause's reason. A span's kind and class. */
    GOTRACE_FIELD_LABEL = 20,        /**< What a GC worker runs as. */
    GOTRACE_FIELD_PROCS = 21,        /**< GOMAXPROCS. */
    GOTRACE_FIELD_BYTES = 22,        /**< A heap size. */
    GOTRACE_FIELD_SWEPT = 23,        /**< Bytes swept. */
    GOTRACE_FIELD_RECLAIMED = 24,    /**< Bytes freed by a sweep. */
    GOTRACE_FIELD_TASK = 25,         /**< A task's id; 0 is the background task. */
    GOTRACE_FIELD_PARENT = 26,       /**< The id of a task's parent, or 0. */
    GOTRACE_FIELD_NAME = 27,         /**< Of a task or region. */
    GOTRACE_FIELD_MODE = 28,         /**< v1: 0 where a region begins, 1 where it ends. */
    GOTRACE_FIELD_KEY = 29,          /**< A log's category. */
    GOTRACE_FIELD_VALUE = 30,        /**< A log's message. */
    GOTRACE_FIELD_MONO = 31,         /**< The monotonic clock, in ns. */
    GOTRACE_FIELD_SEC = 32,          /**< The wall clock: seconds since 1970. */
    GOTRACE_FIELD_NSEC = 33,         /**< The wall clock: ns within the second. */
    GOTRACE_FIELD_EXPERIMENT = 34,   /**< The number of a runtime experiment. */
    GOTRACE_FIELD_PAGES = 35,        /**< Pages in a span. */
    GOTRACE_FIELD_TYPE_ID = 36,      /**< A heap object's type. */
    GOTRACE_FIELD_ORDER = 37,        /**< A goroutine stack's size class. */
    GOTRACE_FIELD_FILLER = 38        /**< Format 1.5: an unused value, 0. */
} gotrace_field;

/** The `status` of GoStatus and GoStatusStack. */
typedef enum gotrace_goroutine_status {
    GOTRACE_GOROUTINE_RUNNABLE = 1,
    GOTRACE_GOROUTINE_RUNNING = 2,
    GOTRACE_GOROUTINE_SYSCALL = 3,
    GOTRACE_GOROUTINE_WAITING = 4
} gotrace_goroutine_status;

/** The `status` of ProcStatus. */
typedef enum gotrace_proc_status {
    GOTRACE_PROC_RUNNING = 1,
    GOTRACE_PROC_IDLE = 2,
    GOTRACE_PROC_SYSCALL = 3,
    GOTRACE_PROC_ABANDONED = 4 /**< In a system call, on a thread that is unknown or gone. */
} gotrace_proc_status;

/** How a record gives one of its fields. */
typedef enum gotrace_storage {
    GOTRACE_STORAGE_NUMBER = 0,      /**< An argument. */
    GOTRACE_STORAGE_STRING_ID = 1,   /**< An argument that names a String record; 0 is the empty text. */
    GOTRACE_STORAGE_STACK_ID = 2,    /**< An argument that names a Stack record; 0 is no stack. */
    GOTRACE_STORAGE_INLINE_TEXT = 3, /**< Bytes after the arguments. */
    GOTRACE_STORAGE_IMPLIED = 4      /**< v1: a number or text that the wire type stands for. */
} gotrace_storage;

/** One field of a schema. */
typedef struct gotrace_schema_field {
    const char *wire_name; /**< As in the text form; NULL for an implied field. */
    uint16_t field;        /**< A gotrace_field. */
    uint8_t storage;       /**< A gotrace_storage. */
    uint8_t slot;          /**< Of a text or stack: its index in gotrace_resolved. */
} gotrace_schema_field;

/** The layout of one kind of record, shared by all the formats that write it this way. */
typedef struct gotrace_schema {
    const char *wire_name;              /**< As in the text form, such as "GoBlockSend". */
    const gotrace_schema_field *fields; /**< The arguments in wire order, then inline and implied fields. */
    uint16_t type;                      /**< A gotrace_type. A v1 UserRegion has that of a begin. */
    uint8_t wire_type;                  /**< Its number on the wire. */
    uint8_t arg_count;                  /**< fields[i] describes the event's args[i] for i below this. */
    uint8_t field_count;
    uint8_t first_version; /**< The first format with this layout. */
} gotrace_schema;

/** A trace format. */
typedef struct gotrace_format {
    unsigned version;       /**< The N of the header. */
    unsigned family;        /**< 1 or 2. */
    unsigned first_release; /**< Go 1.first_release to 1.last_release write it by default. */
    unsigned last_release;
} gotrace_format;

/** The formats, oldest first; NULL past the last. */
GOTRACE_API const gotrace_format *gotrace_format_at(size_t index);

/** The format that Go 1.`release` writes, or NULL. A format's own version finds it; 0 finds the latest. */
GOTRACE_API const gotrace_format *gotrace_format_find(unsigned release);

/** The kinds of record in a format; NULL past the last. */
GOTRACE_API const gotrace_schema *gotrace_format_schema_at(const gotrace_format *format, size_t index);

/** The format's schema for a type, or NULL if it has none. Of several v1 wire types, the plainest. */
GOTRACE_API const gotrace_schema *gotrace_format_schema(const gotrace_format *format, unsigned type);

/** What a Frequency record's value should be, if a runtime wrote it: Go 1.22.0 on Windows gave 256 times the
 *  ticks in a second. Any other value comes back as it is. From release 1.1. */
GOTRACE_API uint64_t gotrace_format_real_frequency(const gotrace_format *format, uint64_t frequency);

/** The text to which the runtime gives id 1 in every string table, or NULL if that varies. From release 1.1.
 */
GOTRACE_API const char *gotrace_format_first_string(const gotrace_format *format);

/** A type's name, such as "GoBlock", or NULL if there is no such type. */
GOTRACE_API const char *gotrace_type_name(unsigned type);

/** The format that introduced a type, or NULL if there is no such type. */
GOTRACE_API const gotrace_format *gotrace_type_first_format(unsigned type);

/** Whether the reader yields events of a type. The others are framing, tables, or v1's own. From release 1.1.
 */
GOTRACE_API bool gotrace_type_is_ordered(unsigned type);

/** A field's name, such as "target", or NULL if there is no such field. */
GOTRACE_API const char *gotrace_field_name(unsigned field);

#ifdef __cplusplus
}
#endif
#endif
