/* A failure's two files: the trace, and a text that says what happens on it. */
#ifndef CLI_FUZZ_CASE_H
#define CLI_FUZZ_CASE_H

#include "fuzz/runner.h"
#include "synth/edit.h"

struct failure_case {
    struct text trace;
    struct trace_info info;
    struct verdict verdict; /* On that trace. */
    char *ending;           /* See trial_describe. */
    char *cause;            /* A sentence on its corners, or NULL. */
};

/* The caller frees it. */
char *case_path(const struct call *call, const struct signature *signature, const char *extension);

/* Returns false after saying why. */
bool case_save(const struct failure_case *failure, const struct call *call);

void case_free(struct failure_case *failure);

#endif
