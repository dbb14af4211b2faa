#include "redact/standard.h"

#include "common/hash.h"

#include <limits.h>
#include <stdlib.h>

struct package {
    const char *path;
    unsigned since;
};

static const struct package packages[] = {
#include "redact/standard_packages.h"
};

/* The runtime keeps only the end of a name that reaches this size. */
enum { CUT_NAME_SIZE = 1024 };

static gotrace_text head(gotrace_text text, size_t size)
{
    return (gotrace_text){text.data, size};
}

static gotrace_text tail(gotrace_text text, size_t from)
{
    return (gotrace_text){text.data + from, text.size - from};
}

static bool is_one_of(char byte, const char *bytes)
{
    return byte != '\0' && strchr(bytes, byte);
}

/* How many bytes come before the first that is one of `bytes`. */
static size_t size_before(gotrace_text text, const char *bytes)
{
    size_t size = 0;
    while (size < text.size && !is_one_of(text.data[size], bytes))
        size++;
    return size;
}

/* How many bytes come up to and with the last `byte`; 0 if there is none. */
static size_t size_through_last(gotrace_text text, char byte)
{
    while (text.size > 0 && text.data[text.size - 1] != byte)
        text.size--;
    return text.size;
}

static bool ends_with(gotrace_text text, gotrace_text end)
{
    return text.size >= end.size && gt_same_text(tail(text, text.size - end.size), end);
}

static bool is(gotrace_text text, const char *string)
{
    return gt_same_text(text, text_of_string(string));
}

/* Whether the text has only ASCII letters, digits and the `others`. */
static bool is_plain(gotrace_text text, const char *others)
{
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        if (!(byte >= 'a' && byte <= 'z') && !(byte >= 'A' && byte <= 'Z') && !(byte >= '0' && byte <= '9') &&
            !is_one_of(byte, others))
            return false;
    }
    return true;
}

/* Packages */

static int compare_with_package(const void *key, const void *package)
{
    const gotrace_text *path = key;
    gotrace_text other = text_of_string(((const struct package *)package)->path);
    int order = memcmp(path->data, other.data, MIN(path->size, other.size));
    return order ? order : (path->size > other.size) - (path->size < other.size);
}

static bool had_package(unsigned release, gotrace_text path)
{
    const struct package *package =
        path.size ? bsearch(&path, packages, COUNT(packages), sizeof *packages, compare_with_package) : NULL;
    return package && package->since <= release;
}

static bool has_package(const struct library *library, gotrace_text path)
{
    /* Under -trimpath, a module that bears the name of a later release's package looks just like that. */
    return had_package(library->root.size > 0 ? UINT_MAX : library->release, path);
}

/* Nothing if the name has no package, as in C. */
static gotrace_text package_of(gotrace_text function)
{
    if (function.size == 0 || function.size >= CUT_NAME_SIZE)
        return (gotrace_text){0};
    size_t folders = size_through_last(head(function, size_before(function, "([")), '/');
    size_t size = folders + size_before(tail(function, folders), ".");
    return head(function, size < function.size ? size : 0);
}

bool seems_standard(gotrace_text function)
{
    return had_package(UINT_MAX, package_of(function));
}

/* Without its last slash. */
static gotrace_text folder_of(gotrace_text file)
{
    return head(file, MAX(size_through_last(file, '/'), 1) - 1);
}

/* Files */

static bool take_root(struct library *library, const gotrace_stack *stack, const char *package)
{
    for (size_t i = 0; i < stack->count; i++) {
        gotrace_text folder = folder_of(stack->frames[i].file);
        if (!is(package_of(stack->frames[i].function), package) ||
            !ends_with(folder, text_of_string(package)))
            continue;
        gotrace_text root = head(folder, folder.size - strlen(package));
        if (size_through_last(root, '/') == root.size) {
            text_bytes(&library->root, root.data, root.size);
            return true;
        }
    }
    return false;
}

void library_find_root(struct library *library, const gotrace_event *events, size_t count)
{
    /* Every release has these, so no program can. A filtered trace may lack the first. */
    static const char *const witnesses[] = {"runtime", "sync", "syscall", "os", "net", "time"};
    for (size_t i = 0; i < COUNT(witnesses) && !library->has_root; i++)
        for (const gotrace_event *event = events; event < events + count && !library->has_root; event++)
            library->has_root =
                event->resolved && (take_root(library, &event->resolved->stacks[0], witnesses[i]) ||
                                    take_root(library, &event->resolved->stacks[1], witnesses[i]));
}

/* A method that the compiler made has no file to vouch for it, so its package must be one that no program can
 * have. */
static bool is_library_wrapper(const gotrace_frame *frame)
{
    gotrace_text package = package_of(frame->function);
    return is(frame->file, "<autogenerated>") && had_package(gotrace_format_at(0)->first_release, package) &&
           size_before(frame->function, "(") == package.size + 1;
}

gotrace_text library_file(const struct library *library, const gotrace_frame *frame)
{
    if (is_library_wrapper(frame))
        return frame->file;
    const gotrace_text root = text_view(&library->root);
    if (!library->has_root || frame->file.size <= root.size || frame->file.size >= CUT_NAME_SIZE ||
        !gt_same_text(head(frame->file, root.size), root) ||
        !has_package(library, package_of(frame->function)))
        return (gotrace_text){0};
    /* The folder need not be the function's own: the runtime has the bodies of time.Sleep and many more. */
    gotrace_text file = tail(frame->file, root.size);
    bool is_source = ends_with(file, text_of_string(".go")) || ends_with(file, text_of_string(".s"));
    return is_source && is_plain(file, "/_.-") && has_package(library, folder_of(file)) ? file
                                                                                        : (gotrace_text){0};
}

/* Functions */

/* Whether a part of a name, between dots, was chosen by a programmer. The compiler numbers its own. */
static bool is_identifier(gotrace_text part)
{
    while (part.size > 0 && is_one_of(part.data[part.size - 1], "0123456789"))
        part.size--;
    return part.size > 0 && !is(part, "func") && !is(part, "gowrap") && !is(part, "deferwrap");
}

/* Those outside parentheses, which hold a receiver. */
static size_t count_identifiers(gotrace_text name)
{
    size_t count = 0;
    while (name.size > 0) {
        size_t size = size_before(name, name.data[0] == '(' ? ")" : name.data[0] == '[' ? "]" : ".-[()");
        count += !is_one_of(name.data[0], "([") && is_identifier(head(name, size));
        name = tail(name, size);
        if (name.size > 0 && name.data[0] == '-') /* As in -fm and -range1. */
            name = tail(name, size_before(name, "."));
        else if (name.size > 0 && !is_one_of(name.data[0], "(["))
            name = tail(name, 1);
    }
    return count;
}

bool library_function(struct text *name, gotrace_text function)
{
    static const char marks[] = "_./(*)-\xc2\xb7"; /* Go 1.17 has a middle dot in some. */
    size_t open = size_before(function, "[");
    size_t rest = open < function.size ? size_through_last(function, ']') : open;
    if (rest < open || !is_plain(head(function, open), marks) || !is_plain(tail(function, rest), marks))
        return false;
    text_bytes(name, function.data, open);
    text_string(name, rest > open ? "[...]" : "");
    text_bytes(name, function.data + rest, function.size - rest);
    const size_t start = package_of(function).size + 1;
    /* A closure is named after each function that it was inlined into. The outermost and the innermost are
     * the library's, by the package and the file, but one between them may be the program's. The runtime's
     * "[...]" may also stand for the innermost, so it has to belong to the outermost. */
    return count_identifiers(tail(text_view(name), start)) <= 2 &&
           (rest == open || size_through_last(head(function, open), '.') == start);
}

gotrace_text runtime_word(gotrace_text text)
{
    /* A word that a new release brings is replaced until it is added here. */
    static const char *const words[] = {
        /* Why a goroutine stops or blocks. The last two are filter's. */
        "preempted", "runtime.Gosched", "chan receive", "chan send", "select", "sync", "network", "sleep",
        "sync.(*Cond).Wait", "unspecified", "forever", "system goroutine wait",
        "GC mark assist wait for work", "GC background sweeper wait", "GC weak to strong wait",
        "wait until GC ends", "wait for debug call", "synctest", "coroutine", "filtered out",
        /* Labels. */
        "GC (dedicated)", "GC (fractional)", "GC (idle)", "Not worker",
        /* Why the world stops. */
        "GC mark termination", "GC sweep termination", "unknown", "write heap dump", "goroutine profile",
        "goroutine profile cleanup", "all goroutines stack trace", "read mem stats", "AllThreadsSyscall",
        "GOMAXPROCS", "start trace", "stop trace", "CountPagesInUse (test)", "ReadMetricsSlow (test)",
        "ReadMemStatsSlow (test)", "PageCachePagesLeaked (test)", "ResetDebugLog (test)"};
    for (size_t i = 0; i < COUNT(words); i++)
        if (is(text, words[i]))
            return text_of_string(words[i]);
    return (gotrace_text){0};
}
