/* Small traces in a line or two: "m1 ProcStatus 0 running; GoStatus 1 none running; @90 GoBlock 'sleep' 1".
 *
 * A statement is a record's wire name and its arguments in wire order, but for `dt` and `dseq`. Those left
 * out are 0. Before the name may stand:
 *   m7, p7   the thread (v2) or proc (v1) of this statement and those that follow; m- and p- are none
 *   @90      its time, which is otherwise 10 more than the last
 * An argument is a number, `none`, a status such as `idle`, or a 'text'. The statement `|` ends a
 * generation. A tick is 1 ns, unless the script has a Frequency. Stack 1 is script_stack. */
#ifndef TESTS_SCRIPT_H
#define TESTS_SCRIPT_H

#include "encoder/codec.h"

/* Goroutine 1 runs on proc 0 and thread 1. */
#define RUNNING "m1 ProcStatus 0 running; GoStatus 1 none running; "
#define RUNNING_V1 "p0 GoCreate 1; ProcStart 1; GoStart 1 1; "
/* And goroutine 2 on proc 1 and thread 2. */
#define TWO_RUNNING RUNNING "m2 ProcStatus 1 running; GoStatus 2 none running; "
#define TWO_RUNNING_V1 RUNNING_V1 "GoCreate 2; p1 ProcStart 2; GoStart 2 1; "

#define SCRIPT_WALL_SECONDS 1700000000 /* At time 0. */

extern const gotrace_frame script_stack[1]; /* main.work at work.go:12 */

/* The name of a status in a script, or NULL. */
const char *status_word(bool of_proc, uint64_t status);

/* The trace of a script, with the framing and tables that it needs. The caller frees its data. */
struct bytes script_trace(unsigned version, const char *script);

/* Gives the events to gotrace_writer_emit or gotrace_writer_skip, up to the first that fails. */
gotrace_status script_play(gotrace_writer *writer,
                           gotrace_status (*take)(gotrace_writer *, const gotrace_event *),
                           const char *script);

#endif
