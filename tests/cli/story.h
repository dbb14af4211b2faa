/* A trace small enough to work out by hand, in the text form. A tick is a microsecond. Goroutine 1 makes
 * goroutine 2, pauses the world twice, logs and blocks; 2 runs and ends; 9 waits throughout. */
#ifndef TESTS_CLI_STORY_H
#define TESTS_CLI_STORY_H

#include "shell.h"

#define NO_THREAD "m=18446744073709551615"

static const char story[] = "Trace Go1.23\n"
                            "EventBatch gen=1 m=7 time=1000 size=0\n"
                            "ProcStatus dt=0 p=0 pstatus=1\n"
                            "GoStatus dt=1 g=1 m=7 gstatus=2\n"
                            "GoCreate dt=9 new_g=2 new_stack=2 stack=1\n"
                            "GCBegin dt=10 gc_seq=1 stack=0\n"
                            "STWBegin dt=10 kind_string=1 stack=0\n"
                            "STWEnd dt=5\n"
                            "STWBegin dt=5 kind_string=2 stack=0\n"
                            "STWEnd dt=30\n"
                            "GCEnd dt=10 gc_seq=2\n"
                            "UserLog dt=20 task=0 key_string=0 value_string=3 stack=0\n"
                            "GoBlock dt=100 reason_string=4 stack=1\n"
                            "GoStart dt=100 g=2 g_seq=1\n"
                            "GoDestroy dt=100\n"
                            "EventBatch gen=1 " NO_THREAD " time=2000 size=0\n"
                            "GoStatus dt=0 g=9 " NO_THREAD " gstatus=4\n"
                            "EventBatch gen=1 " NO_THREAD " time=3000 size=0\n"
                            "Frequency freq=1000000\n"
                            "EventBatch gen=1 " NO_THREAD " time=3000 size=0\n"
                            "Stacks\n"
                            "Stack id=1 nframes=1\n\tpc=16 func=5 file=7 line=3\n"
                            "Stack id=2 nframes=1\n\tpc=32 func=6 file=7 line=8\n"
                            "EventBatch gen=1 " NO_THREAD " time=3000 size=0\n"
                            "Strings\n"
                            "String id=1\n\tdata=\"short\"\n"
                            "String id=2\n\tdata=\"long\"\n"
                            "String id=3\n\tdata=\"\\x1b[2J\\n\\xff\"\n"
                            "String id=4\n\tdata=\"sleep\"\n"
                            "String id=5\n\tdata=\"main.main\"\n"
                            "String id=6\n\tdata=\"main.\\awork\"\n"
                            "String id=7\n\tdata=\"m.go\"\n";

/* Leaves it in the file "story". */
static inline void assemble_story(void)
{
    save_file("story.txt", story, sizeof story - 1);
    shell(0, "gotrace asm story.txt -o story");
}

#endif
