/* Where the latest format has the fields that filter looks at in every event. gotrace_event_number would
 * search the schema each time. */
#ifndef CLI_FILTER_ARGUMENTS_H
#define CLI_FILTER_ARGUMENTS_H

enum {
    ARG_SUBJECT = 1, /* The target, proc or task of an event that has one; the `procs` of a ProcsChange. */
    ARG_PROC_STATUS = 2,
    ARG_STATUS_THREAD = 2,
    ARG_GOROUTINE_STATUS = 3,
    ARG_VICTIM = 3
};

#endif
