# Go 1.99 puts a number before the stack of a GoBlock, and adds one to the end of a ProcStop.

# formats.c: a format.
/V2(26, 26, 26)/a\
    {V2(99, 99, 99), .has_sync = true, .ends_generations = true},

# v2_rows.h: the new rows, and at the end the old ones.
/EVENT(GO_BLOCK,/c\
    EVENT(GO_BLOCK, "GoBlock", 99, NEEDS_MPG, DT, WHY, NUMBER(BYTES, "depth"), STACK_ID),
/EVENT(PROC_STOP,/c\
    EVENT(PROC_STOP, "ProcStop", 99, NEEDS_MP, DT, NUMBER(KIND, "cause")),
/its old row moves here/a\
    EVENT_UNTIL(GO_BLOCK, "GoBlock", 22, 26, NEEDS_MPG, DT, WHY, STACK_ID),\
    EVENT_UNTIL(PROC_STOP, "ProcStop", 22, 26, NEEDS_MP, DT),
