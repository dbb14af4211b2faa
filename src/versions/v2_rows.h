/* The records of formats 1.22 and later, as the inside of an array. A new Go release adds its rows here.
 * v2.c makes the table of them, and known_rows.h a copy for the compiler to read. */

/* clang-format off */
#define ANY 0
#define NEEDS_M   GT_NEEDS_THREAD
#define NEEDS_MP  (GT_NEEDS_THREAD | GT_NEEDS_PROC)
#define NEEDS_MG  (GT_NEEDS_THREAD | GT_NEEDS_GOROUTINE)
#define NEEDS_MPG (GT_NEEDS_THREAD | GT_NEEDS_PROC | GT_NEEDS_GOROUTINE)

#define GEN    NUMBER(GENERATION, "gen")
#define P_SEQ  NUMBER(SEQ, "p_seq")
#define GC_SEQ NUMBER(SEQ, "gc_seq")
#define WHY    STRING(REASON, "reason_string", 0)
#define SPAN_ARGS ID, NUMBER(PAGES, "npages_value"), NUMBER(KIND, "kindclass")

#define RECORD(type, name, since, shape, place, extra, ...)                               \
    [GOTRACE_EV_##type] = {SCHEMA(name, type, GOTRACE_EV_##type, since, extra, __VA_ARGS__), \
        .last_version = STILL_WRITTEN, .layout = GT_LAYOUT_##shape, .section = GT_SECTION_##place}

#define BARE(event_type, name, since, shape, place)                                       \
    [GOTRACE_EV_##event_type] = {.schema = {.wire_name = (name), .first_version = (since), \
        .type = GOTRACE_EV_##event_type, .wire_type = GOTRACE_EV_##event_type},           \
        .last_version = STILL_WRITTEN, .layout = GT_LAYOUT_##shape, .section = GT_SECTION_##place}

#define EVENT_UNTIL(type, name, since, until, context, ...)                               \
    {SCHEMA(name, type, GOTRACE_EV_##type, since, 0, __VA_ARGS__), .last_version = (until), \
        .layout = GT_LAYOUT_TIMED, .section = GT_SECTION_EVENTS, .needs = (context)}

#define EVENT(type, name, since, ...) \
    [GOTRACE_EV_##type] = EVENT_UNTIL(type, name, since, STILL_WRITTEN, __VA_ARGS__)

    RECORD(EVENT_BATCH,        "EventBatch",        22, BATCH,      TOP,     0, GEN, M, TIME, NUMBER(SIZE, "size")),
    RECORD(EXPERIMENTAL_BATCH, "ExperimentalBatch", 23, EXPERIMENT, TOP,     1, NUMBER(EXPERIMENT, "exp"), GEN, M, TIME,
                                                                                INLINE_TEXT(DATA, 0)),
    BARE(END_OF_GENERATION,    "EndOfGeneration",   26, UNTIMED,    TOP),
    BARE(STACKS,               "Stacks",            22, MARKER,     STACKS),
    RECORD(STACK,              "Stack",             22, STACK,      STACKS,  0, ID, NUMBER(FRAMES, "nframes")),
    BARE(STRINGS,              "Strings",           22, MARKER,     STRINGS),
    RECORD(STRING,             "String",            22, STRING,     STRINGS, 1, ID, INLINE_TEXT(DATA, 0)),
    BARE(CPU_SAMPLES,          "CPUSamples",        22, MARKER,     SAMPLES),
    RECORD(CPU_SAMPLE,         "CPUSample",         22, SAMPLE,     SAMPLES, 0, TIME, M, P, G, STACK_ID),
    BARE(SYNC,                 "Sync",              25, MARKER,     SYNC),
    RECORD(FREQUENCY,          "Frequency",         22, UNTIMED,    SYNC,    0, NUMBER(FREQUENCY, "freq")),
    RECORD(CLOCK_SNAPSHOT,     "ClockSnapshot",     25, TIMED,      SYNC,    0, DT, NUMBER(MONO, "mono"),
                                                                                NUMBER(SEC, "sec"), NUMBER(NSEC, "nsec")),

    EVENT(PROCS_CHANGE,           "ProcsChange",         22, NEEDS_MPG, DT, NUMBER(PROCS, "procs_value"), STACK_ID),
    EVENT(PROC_START,             "ProcStart",           22, NEEDS_M,   DT, P, P_SEQ),
    EVENT(PROC_STOP,              "ProcStop",            22, NEEDS_MP,  DT),
    EVENT(PROC_STEAL,             "ProcSteal",           22, NEEDS_M,   DT, P, P_SEQ, M),
    EVENT(PROC_STATUS,            "ProcStatus",          22, ANY,       DT, P, NUMBER(STATUS, "pstatus")),

    EVENT(GO_CREATE,              "GoCreate",            22, NEEDS_MP,  DT, NEW_G, NEW_STACK, STACK_ID),
    EVENT(GO_CREATE_BLOCKED,      "GoCreateBlocked",     23, NEEDS_MP,  DT, NEW_G, NEW_STACK, STACK_ID),
    EVENT(GO_CREATE_SYSCALL,      "GoCreateSyscall",     22, NEEDS_M,   DT, NEW_G),
    EVENT(GO_START,               "GoStart",             22, NEEDS_MP,  DT, G, G_SEQ),
    EVENT(GO_DESTROY,             "GoDestroy",           22, NEEDS_MPG, DT),
    EVENT(GO_DESTROY_SYSCALL,     "GoDestroySyscall",    22, NEEDS_MG,  DT),
    EVENT(GO_STOP,                "GoStop",              22, NEEDS_MPG, DT, WHY, STACK_ID),
    EVENT(GO_BLOCK,               "GoBlock",             22, NEEDS_MPG, DT, WHY, STACK_ID),
    EVENT(GO_UNBLOCK,             "GoUnblock",           22, ANY,       DT, G, G_SEQ, STACK_ID),
    EVENT(GO_SWITCH,              "GoSwitch",            23, NEEDS_MPG, DT, G, G_SEQ),
    EVENT(GO_SWITCH_DESTROY,      "GoSwitchDestroy",     23, NEEDS_MPG, DT, G, G_SEQ),
    EVENT(GO_SYSCALL_BEGIN,       "GoSyscallBegin",      22, NEEDS_MPG, DT, P_SEQ, STACK_ID),
    EVENT(GO_SYSCALL_END,         "GoSyscallEnd",        22, NEEDS_MPG, DT),
    EVENT(GO_SYSCALL_END_BLOCKED, "GoSyscallEndBlocked", 22, NEEDS_MG,  DT),
    EVENT(GO_STATUS,              "GoStatus",            22, ANY,       DT, G, M, NUMBER(STATUS, "gstatus")),
    EVENT(GO_STATUS_STACK,        "GoStatusStack",       23, ANY,       DT, G, M, NUMBER(STATUS, "gstatus"), STACK_ID),

    EVENT(STW_BEGIN,              "STWBegin",            22, NEEDS_MPG, DT, STRING(REASON, "kind_string", 0), STACK_ID),
    EVENT(STW_END,                "STWEnd",              22, NEEDS_MPG, DT),
    EVENT(GC_ACTIVE,              "GCActive",            22, NEEDS_MPG, DT, GC_SEQ),
    EVENT(GC_BEGIN,               "GCBegin",             22, NEEDS_MPG, DT, GC_SEQ, STACK_ID),
    EVENT(GC_END,                 "GCEnd",               22, NEEDS_MPG, DT, GC_SEQ),
    EVENT(GC_SWEEP_ACTIVE,        "GCSweepActive",       22, ANY,       DT, P),
    EVENT(GC_SWEEP_BEGIN,         "GCSweepBegin",        22, NEEDS_MP,  DT, STACK_ID),
    EVENT(GC_SWEEP_END,           "GCSweepEnd",          22, NEEDS_MP,  DT, NUMBER(SWEPT, "swept_value"),
                                                                        NUMBER(RECLAIMED, "reclaimed_value")),
    EVENT(GC_MARK_ASSIST_ACTIVE,  "GCMarkAssistActive",  22, ANY,       DT, G),
    EVENT(GC_MARK_ASSIST_BEGIN,   "GCMarkAssistBegin",   22, NEEDS_MPG, DT, STACK_ID),
    EVENT(GC_MARK_ASSIST_END,     "GCMarkAssistEnd",     22, NEEDS_MPG, DT),
    EVENT(HEAP_ALLOC,             "HeapAlloc",           22, NEEDS_MP,  DT, NUMBER(BYTES, "heapalloc_value")),
    EVENT(HEAP_GOAL,              "HeapGoal",            22, NEEDS_MP,  DT, NUMBER(BYTES, "heapgoal_value")),

    EVENT(GO_LABEL,               "GoLabel",             22, NEEDS_MPG, DT, STRING(LABEL, "label_string", 0)),
    EVENT(USER_TASK_BEGIN,        "UserTaskBegin",       22, NEEDS_MPG, DT, TASK, NUMBER(PARENT, "parent_task"), NAME, STACK_ID),
    EVENT(USER_TASK_END,          "UserTaskEnd",         22, NEEDS_MPG, DT, TASK, STACK_ID),
    EVENT(USER_REGION_BEGIN,      "UserRegionBegin",     22, NEEDS_MPG, DT, TASK, NAME, STACK_ID),
    EVENT(USER_REGION_END,        "UserRegionEnd",       22, NEEDS_MPG, DT, TASK, NAME, STACK_ID),
    EVENT(USER_LOG,               "UserLog",             22, NEEDS_MPG, DT, TASK, STRING(KEY, "key_string", 0),
                                                                        STRING(VALUE, "value_string", 1), STACK_ID),

    EVENT(SPAN,                   "Span",                23, NEEDS_M,   DT, SPAN_ARGS),
    EVENT(SPAN_ALLOC,             "SpanAlloc",           23, NEEDS_M,   DT, SPAN_ARGS),
    EVENT(SPAN_FREE,              "SpanFree",            23, NEEDS_M,   DT, ID),
    EVENT(HEAP_OBJECT,            "HeapObject",          23, NEEDS_M,   DT, ID, NUMBER(TYPE_ID, "type")),
    EVENT(HEAP_OBJECT_ALLOC,      "HeapObjectAlloc",     23, NEEDS_M,   DT, ID, NUMBER(TYPE_ID, "type")),
    EVENT(HEAP_OBJECT_FREE,       "HeapObjectFree",      23, NEEDS_M,   DT, ID),
    EVENT(GOROUTINE_STACK,        "GoroutineStack",      23, NEEDS_M,   DT, ID, NUMBER(ORDER, "order")),
    EVENT(GOROUTINE_STACK_ALLOC,  "GoroutineStackAlloc", 23, NEEDS_M,   DT, ID, NUMBER(ORDER, "order")),
    EVENT(GOROUTINE_STACK_FREE,   "GoroutineStackFree",  23, NEEDS_M,   DT, ID),

    /* When a release changes an event's arguments, its old row moves here as an EVENT_UNTIL. */
    /* clang-format on */
