/* Shared libraries that only some commands need, and so are loaded when one of those runs. */
#ifndef CLI_LIBRARY_H
#define CLI_LIBRARY_H

#include "core/base.h"

struct library_function {
    const char *name;
    void *pointer; /* To the function pointer that is to be set. */
};

/* For a struct of pointers that are named and typed as the functions in the library's header. */
#define LIBRARY_MEMBER(function) __typeof__(function) *(function);
#define LIBRARY_FUNCTION(table, function) {#function, (void *)&(table).function},

#ifdef __APPLE__
#define LIBRARY_FILE(name, abi) name "." #abi ".dylib"
#else
#define LIBRARY_FILE(name, abi) name ".so." #abi
#endif

/* Load a library for good. Returns false after saying that `purpose`, such as "watching a URL", needs it. */
bool library_load(const char *file, const char *purpose, const struct library_function *functions,
                  size_t count);

#endif
