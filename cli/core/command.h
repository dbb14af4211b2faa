/* A command is one table. Parsing, help, the manual page and the completions are all made from it. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "core/base.h"

#include <gotrace/format.h>

enum value_kind {
    VALUE_NONE,     /* A flag. */
    VALUE_TEXT,     /* Anything; the command checks it. */
    VALUE_FILE,     /* A path. */
    VALUE_FOLDER,   /* A path. */
    VALUE_CHOICE,   /* One of `choices`; its number is the index. */
    VALUE_NUMBER,   /* Unsigned, 64 bits. */
    VALUE_DURATION, /* Such as 1.5s; its number is in nanoseconds. */
    VALUE_SIZE,     /* Such as 10MiB; its number is in bytes. */
    VALUE_RELEASE   /* Such as 1.22; its number is the version of the format that this Go release writes. */
};

struct option_spec {
    const char *name;           /* Without dashes. NULL ends a table. */
    const char *placeholder;    /* The value's name in help, such as "OUT". */
    const char *help;           /* A phrase in lower case, with the default if there is one. */
    const char *const *choices; /* Ends with NULL. For other kinds than VALUE_CHOICE, what a shell offers. */
    enum value_kind kind;
    char letter; /* The short form, or 0. */
    bool required;
    bool repeats;  /* Each use counts. Otherwise the last one does. */
    bool positive; /* Zero is refused. */
    bool suffices; /* With it, no other is required. */
};

/* clang-format off */
#define OPTION_OUTPUT(is_required)                                                        \
    {.name = "output", .letter = 'o', .kind = VALUE_FILE, .placeholder = "OUT",           \
     .required = (is_required), .help = "the file to write, or - for standard output"}

/* For every command that calls reading_open. */
#define OPTION_JOBS                                                                       \
    {.name = "jobs", .kind = VALUE_NUMBER, .placeholder = "N", .positive = true,          \
     .help = "the most threads to use, which changes no result (default: one for each core)"}
#define OPTION_MAX_MEMORY                                                                 \
    {.name = "max-memory", .kind = VALUE_SIZE, .placeholder = "SIZE", .positive = true,   \
     .help = "the most memory to hold for reading, or for writing (default 4GiB)"}
/* clang-format on */

struct example {
    const char *line; /* A whole shell line. NULL ends a table. */
    const char *purpose;
};

struct call;
struct text;

/* The headings of `gotrace help`, in order. */
enum topic { TOPIC_READING, TOPIC_LATENCY, TOPIC_REWRITING, TOPIC_RECORDING, TOPIC_TESTING, TOPIC_COUNT };

struct command {
    const char *name;
    enum topic topic;
    const char *summary;     /* A short phrase in lower case. */
    const char *description; /* Sentences; a newline starts a paragraph. */
    const char *operand;     /* The name of its operand, such as "FILE"; NULL if it takes none. */
    bool operand_repeats;    /* See for_each_operand. */
    bool operand_is_optional;
    bool takes_program;       /* It ends with `-- CMD [ARG...]`. */
    bool program_is_optional; /* With `takes_program`. */
    const struct option_spec *options;
    const struct example *examples;
    int (*run)(const struct call *call); /* Returns an exit_status. */
};

/* Every command in this build, then NULL. */
extern const struct command *const commands[];

struct given_option {
    const struct option_spec *spec;
    const char *text;
    uint64_t number;
};

/* A command line that fits its command's table. */
struct call {
    const struct command *command;
    const char *operand; /* The first; within for_each_operand, the one in hand. */
    const char **operands;
    size_t operand_count;
    char **program; /* Ends with NULL; NULL if none was given. */
    struct given_option *options;
    size_t option_count;
};

/* Parse the words after the command's name, which end with NULL, and run it. Returns an exit_status. */
int command_run(const struct command *command, char **words);

/* Does a command's work on `call->operand`, and returns an exit_status. */
typedef int operand_fn(const struct call *call, struct text *out, void *context);

/* Open the output (-o, or standard output), and run `work` on each operand in turn. A bad one does not stop
 * the rest; a failed write does. Returns the worst exit_status. */
int for_each_operand(const struct call *call, operand_fn *work, void *context);

/* No result at all is worse than part of one. */
int worse_status(int one, int other);

/* Options are asked for by their long names. One that is not in the command's table was not given. */
bool option_given(const struct call *call, const char *name);
const char *option_text(const struct call *call, const char *name); /* NULL if not given. */
uint64_t option_number(const struct call *call, const char *name, uint64_t otherwise);
const char *option_text_at(const struct call *call, const char *name, size_t index); /* NULL past the last. */

/* What -o names; without it, "-". */
const char *option_output(const struct call *call);

/* Whether a command may hold this many bytes of its own, by --max-memory. Returns false after saying why not.
 */
bool is_within_limit(const struct call *call, uint64_t bytes);

/* Say what is wrong with the command line, and where help is. Returns EXIT_USAGE. */
int usage_error(const struct call *call, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
