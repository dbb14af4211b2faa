/* The records of formats 1.5 to 1.21. Of the rows for one type, the plainest comes first. */
#include "versions/fields.h"

static const char *const gc_pauses[] = {"GC mark termination", "GC sweep termination"};

static const char *const all_pauses[] = {
    GT_V1_UNKNOWN_REASON,
    "GC mark termination",
    "GC sweep termination",
    "write heap dump",
    "goroutine profile",
    "goroutine profile cleanup",
    "all goroutines stack trace",
    "read mem stats",
    "AllThreadsSyscall",
    "GOMAXPROCS",
    "start trace",
    "stop trace",
    "CountPagesInUse (test)",
    "ReadMetricsSlow (test)",
    "ReadMemStatsSlow (test)",
    "PageCachePagesLeaked (test)",
    "ResetDebugLog (test)",
};

/* clang-format off */
#define DSEQ   NUMBER(DSEQ, "dseq")
#define FILLER NUMBER(FILLER, "filler")
#define FREQ   NUMBER(FREQUENCY, "freq")

/* What a row has beyond its arguments: the number of further fields, and a member that describes them. */
#define PLAIN         0, (.layout = GT_LAYOUT_TIMED)
#define AS(shape)     0, (.layout = GT_LAYOUT_##shape)
#define TRAILS(shape) 1, (.layout = GT_LAYOUT_##shape)
#define IS(status)    1, (.implied_number = GOTRACE_GOROUTINE_##status)
#define FOR(reason)   1, (.implied_texts = (const char *const[]){reason}, .implied_text_count = 1)
#define KINDS(table)  1, (.implied_texts = (table), .implied_text_count = GT_COUNT(table))

#define UNWRAP(...) __VA_ARGS__
#define ROW_OF(wire, name, type, since, until, extra, members, ...) \
    {SCHEMA(name, type, wire, since, extra, __VA_ARGS__), .last_version = (until), UNWRAP members}
#define ROW(...) ROW_OF(__VA_ARGS__)

/* An event that dates from 1.5 is two rows, since that format puts `dseq` before `dt`. */
#define FROM_1_5(wire, name, type, until, more, ...)         \
    ROW_OF(wire, name, type, 5, 5, more, DSEQ, __VA_ARGS__), \
    ROW_OF(wire, name, type, 7, until, more, __VA_ARGS__)

const gt_row gt_v1_rows[] = {
    ROW(1,  "Batch",          EVENT_BATCH,     5, 5,  AS(BATCH),      P, NUMBER(SEQ, "seq"), TIME),
    ROW(1,  "Batch",          EVENT_BATCH,     7, 21, AS(BATCH),      P, TIME),
    ROW(2,  "Frequency",      FREQUENCY,       5, 5,  AS(UNTIMED),    FREQ, FILLER),
    ROW(2,  "Frequency",      FREQUENCY,       7, 21, AS(UNTIMED),    FREQ),
    ROW(3,  "Stack",          STACK,           5, 5,  AS(STACK),      ID, NUMBER(FRAMES, "nframes")),
    ROW(3,  "Stack",          STACK,           7, 21, AS(STACK),      ID, NUMBER(FRAMES, "nframes")),
    ROW(35, "TimerGoroutine", TIMER_GOROUTINE, 5, 5,  AS(UNTIMED),    G, FILLER),
    ROW(35, "TimerGoroutine", TIMER_GOROUTINE, 7, 21, AS(UNTIMED),    G),
    ROW(37, "String",         STRING,          7, 21, TRAILS(STRING), ID, INLINE_TEXT(DATA, 0)),

    FROM_1_5(4,  "Gomaxprocs",   PROCS_CHANGE,  21, PLAIN, DT, NUMBER(PROCS, "procs_value"), STACK_ID),
    FROM_1_5(5,  "ProcStart",    PROC_START,    21, PLAIN, DT, M),
    FROM_1_5(6,  "ProcStop",     PROC_STOP,     21, PLAIN, DT),
    FROM_1_5(36, "FutileWakeup", FUTILE_WAKEUP, 21, PLAIN, DT),

    ROW(13,      "GoCreate",       GO_CREATE,  5, 5,  PLAIN, DSEQ, DT, NEW_G, NUMBER(PC, "pc"), STACK_ID),
    ROW(13,      "GoCreate",       GO_CREATE,  7, 21, PLAIN, DT, NEW_G, NEW_STACK, STACK_ID),
    ROW(14,      "GoStart",        GO_START,   5, 5,  PLAIN, DSEQ, DT, G),
    ROW(14,      "GoStart",        GO_START,   7, 21, PLAIN, DT, G, G_SEQ),
    ROW(38,      "GoStartLocal",   GO_START,   7, 21, PLAIN, DT, G),
    ROW(41,      "GoStartLabel",   GO_START,   8, 21, PLAIN, DT, G, G_SEQ, STRING(LABEL, "label_string", 0)),
    ROW(21,      "GoUnblock",      GO_UNBLOCK, 5, 5,  PLAIN, DSEQ, DT, G, STACK_ID),
    ROW(21,      "GoUnblock",      GO_UNBLOCK, 7, 21, PLAIN, DT, G, G_SEQ, STACK_ID),
    ROW(39,      "GoUnblockLocal", GO_UNBLOCK, 7, 21, PLAIN, DT, G, STACK_ID),
    FROM_1_5(15, "GoEnd",          GO_DESTROY,    21, PLAIN, DT),
    FROM_1_5(31, "GoWaiting",      GO_STATUS,     21, IS(WAITING), DT, G, IMPLIED(STATUS)),
    FROM_1_5(32, "GoInSyscall",    GO_STATUS,     21, IS(SYSCALL), DT, G, IMPLIED(STATUS)),

    FROM_1_5(17, "GoSched",       GO_STOP,     21, FOR("runtime.Gosched"),   DT, STACK_ID, IMPLIED(REASON)),
    FROM_1_5(18, "GoPreempt",     GO_STOP,     21, FOR("preempted"),         DT, STACK_ID, IMPLIED(REASON)),
    FROM_1_5(20, "GoBlock",       GO_BLOCK,    21, FOR("unspecified"),       DT, STACK_ID, IMPLIED(REASON)),
    FROM_1_5(16, "GoStop",        GO_BLOCK,    21, FOR(GT_V1_FINAL_REASON),  DT, STACK_ID, IMPLIED(REASON)),
    FROM_1_5(19, "GoSleep",       GO_BLOCK,    21, FOR("sleep"),             DT, STACK_ID, IMPLIED(REASON)),
    FROM_1_5(22, "GoBlockSend",   GO_BLOCK,    21, FOR("chan send"),         DT, STACK_ID, IMPLIED(REASON)),
    FROM_1_5(23, "GoBlockRecv",   GO_BLOCK,    21, FOR("chan receive"),      DT, STACK_ID, IMPLIED(REASON)),
    FROM_1_5(24, "GoBlockSelect", GO_BLOCK,    21, FOR("select"),            DT, STACK_ID, IMPLIED(REASON)),
    FROM_1_5(25, "GoBlockSync",   GO_BLOCK,    21, FOR("sync"),              DT, STACK_ID, IMPLIED(REASON)),
    FROM_1_5(26, "GoBlockCond",   GO_BLOCK,    21, FOR("sync.(*Cond).Wait"), DT, STACK_ID, IMPLIED(REASON)),
    FROM_1_5(27, "GoBlockNet",    GO_BLOCK,    21, FOR("network"),           DT, STACK_ID, IMPLIED(REASON)),
    ROW(42,      "GoBlockGC",     GO_BLOCK, 8, 21, FOR("GC mark assist wait for work"), DT, STACK_ID, IMPLIED(REASON)),

    FROM_1_5(28, "GoSysCall",      GO_SYSCALL_BEGIN,          21, PLAIN, DT, STACK_ID),
    FROM_1_5(30, "GoSysBlock",     GO_SYS_BLOCK,              21, PLAIN, DT),
    FROM_1_5(29, "GoSysExit",      GO_SYSCALL_END_BLOCKED,    21, PLAIN, DT, G, G_SEQ, TIME),
    ROW(40,      "GoSysExitLocal", GO_SYSCALL_END_BLOCKED, 7, 21, PLAIN, DT, G, TIME),

    ROW(7,       "GCStart",           GC_BEGIN,             5,  5,  PLAIN, DSEQ, DT, STACK_ID),
    ROW(7,       "GCStart",           GC_BEGIN,             7,  21, PLAIN, DT, NUMBER(SEQ, "gc_seq"), STACK_ID),
    FROM_1_5(8,  "GCDone",            GC_END,                   21, PLAIN, DT),
    FROM_1_5(9,  "GCScanStart",       STW_BEGIN,                9,  FOR("GC mark termination"), DT, IMPLIED(REASON)),
    ROW(9,       "STWStart",          STW_BEGIN,            10, 19, KINDS(gc_pauses),  DT, NUMBER(KIND, "kind"), IMPLIED(REASON)),
    ROW(9,       "STWStart",          STW_BEGIN,            21, 21, KINDS(all_pauses), DT, NUMBER(KIND, "kind"), IMPLIED(REASON)),
    FROM_1_5(10, "GCScanDone",        STW_END,                  9,  PLAIN, DT),
    ROW(10,      "STWDone",           STW_END,              10, 21, PLAIN, DT),
    FROM_1_5(11, "GCSweepStart",      GC_SWEEP_BEGIN,           21, PLAIN, DT, STACK_ID),
    FROM_1_5(12, "GCSweepDone",       GC_SWEEP_END,             8,  PLAIN, DT),
    ROW(12,      "GCSweepDone",       GC_SWEEP_END,         9,  21, PLAIN, DT, NUMBER(SWEPT, "swept_value"),
                                                                           NUMBER(RECLAIMED, "reclaimed_value")),
    /* Builds from before the 1.9 release write that header, and this record still in its old form. */
    ROW(12,      "GCSweepDone",       GC_SWEEP_END,         9,  9,  PLAIN, DT),
    ROW(43,      "GCMarkAssistStart", GC_MARK_ASSIST_BEGIN, 9,  21, PLAIN, DT, STACK_ID),
    ROW(44,      "GCMarkAssistDone",  GC_MARK_ASSIST_END,   9,  21, PLAIN, DT),
    FROM_1_5(33, "HeapAlloc",         HEAP_ALLOC,               21, PLAIN, DT, NUMBER(BYTES, "heapalloc_value")),
    FROM_1_5(34, "NextGC",            HEAP_GOAL,                11, PLAIN, DT, NUMBER(BYTES, "heapgoal_value")),
    ROW(34,      "HeapGoal",          HEAP_GOAL,            19, 21, PLAIN, DT, NUMBER(BYTES, "heapgoal_value")),

    ROW(45, "UserTaskCreate", USER_TASK_BEGIN,   11, 21, PLAIN,       DT, TASK, NUMBER(PARENT, "parent_task"), NAME, STACK_ID),
    ROW(46, "UserTaskEnd",    USER_TASK_END,     11, 21, PLAIN,       DT, TASK, STACK_ID),
    ROW(47, "UserRegion",     USER_REGION_BEGIN, 11, 21, AS(REGION),  DT, TASK, NUMBER(MODE, "mode"), NAME, STACK_ID),
    ROW(48, "UserLog",        USER_LOG,          11, 21, TRAILS(LOG), DT, TASK, STRING(KEY, "key_string", 0), STACK_ID,
                                                                      INLINE_TEXT(VALUE, 1)),
    ROW(49, "CPUSample",      CPU_SAMPLE,        19, 21, AS(SAMPLE),  DT, TIME, P, G, STACK_ID),
};
/* clang-format on */

const size_t gt_v1_row_count = GT_COUNT(gt_v1_rows);
