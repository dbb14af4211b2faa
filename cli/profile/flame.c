/* A flame graph in one SVG file. It hangs from the top, so that the first screen shows the outermost calls.
 *
 * Each box is an <svg> of its own, which clips its label, and is placed in percent of the width. So the
 * graph reads the same where scripts do not run, as in a README. */
#include "core/values.h"
#include "profile/formats.h"
#include "profile/paths.h"

#include <stdlib.h>

/* flame.css and flame.js, as arrays of bytes. */
#include "flame_css.h"
#include "flame_js.h"

enum {
    WIDTH = 1200,
    HEADER_HEIGHT = 84,
    ROW_HEIGHT = 19,
    CHARACTER_WIDTH = 7,
    FINEST = 20000 /* A box with a smaller share of the total is left out. */
};

struct box {
    const char *name;
    size_t depth;
    uint64_t start;
    uint64_t nanoseconds;
    uint64_t count;
};

struct boxes {
    struct box *items;
    size_t count;
    size_t rows;
};

/* Sweeps over the sorted paths. A box stays open for as long as they run through it. */
static struct boxes lay_out(const struct call_paths *paths, const struct profile *profile)
{
    size_t deepest = 0;
    for (size_t i = 0; i < paths->count; i++)
        deepest = MAX(deepest, paths->items[i].depth);
    struct box *open = must_allocate(deepest, sizeof *open);
    struct boxes boxes = {must_allocate(1, sizeof *boxes.items), 1, 1};
    boxes.items[0] = (struct box){"all", 0, 0, profile->nanoseconds, profile->count};

    uint64_t start = 0;
    size_t shared = 0;
    for (size_t i = 0; i < paths->count; i++) {
        const struct path_of_calls *path = &paths->items[i];
        size_t continued = i + 1 < paths->count ? paths_shared(path, path + 1) : 0;
        for (size_t depth = 0; depth < path->depth; depth++) {
            struct box *box = &open[depth];
            if (depth >= shared)
                *box = (struct box){.name = path->names[depth], .depth = depth + 1, .start = start};
            box->nanoseconds += path->nanoseconds;
            box->count += path->count;
            if (depth >= continued && box->nanoseconds > profile->nanoseconds / FINEST) {
                boxes.items = room_for_one(boxes.items, boxes.count, sizeof *box);
                boxes.items[boxes.count++] = *box;
                boxes.rows = MAX(boxes.rows, box->depth + 1);
            }
        }
        start += path->nanoseconds;
        shared = continued;
    }
    free(open);
    return boxes;
}

static void print_xml(struct text *out, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (strchr("<>&\"'", text[i]))
            text_format(out, "&#%d;", text[i]);
        else
            text_char(out, text[i]);
    }
}

static void print_xml_string(struct text *out, const char *string)
{
    print_xml(out, string, strlen(string));
}

/* "net/http.(*conn).serve" gives "http.(*conn).serve". */
static const char *without_folders(const char *name)
{
    const char *rest = name;
    for (size_t i = 0, end = strcspn(name, "(["); i < end; i++)
        rest = name[i] == '/' ? name + i + 1 : rest;
    return rest;
}

/* The class that gives a box its colour. */
static const char *class_of(const struct box *box)
{
    const char *name = box->name;
    if (box->depth == 0 || strcmp(name, UNKNOWN_FRAME) == 0)
        return "plain";
    if (name[0] == '[')
        return strcmp(name, "[" STATE_RUNNING "]") == 0    ? "running"
               : strcmp(name, "[" STATE_RUNNABLE "]") == 0 ? "runnable"
               : strcmp(name, "[" STATE_SYSCALL "]") == 0  ? "syscall"
                                                           : "waiting";
    if (strncmp(name, "runtime.", 8) == 0 || strncmp(name, "runtime/", 8) == 0)
        return "runtime";
    /* As the go command tells them apart: only a path outside the standard library starts with a host. */
    bool has_host = without_folders(name) != name && name[strcspn(name, "./")] == '.';
    return has_host || strncmp(name, "main.", 5) == 0 ? "program" : "library";
}

/* Functions of one package share a shade. */
static unsigned shade_of(const char *name)
{
    const char *last = without_folders(name);
    unsigned sum = 0;
    for (const char *end = last + strcspn(last, "."); name < end; name++)
        sum = sum * 31 + (unsigned char)*name;
    return sum % 3;
}

/* A label that is too long loses its package first, and then its end. */
static void print_label(struct text *out, const char *name, double share)
{
    size_t room = (size_t)(share / 100 * WIDTH) / CHARACTER_WIDTH;
    if (room < 5)
        return;
    name = without_folders(name);
    size_t package = strcspn(name, ".[");
    name += strlen(name) >= room && name[package] == '.' ? package + 1 : 0;
    size_t size = strlen(name);
    size_t kept = size < room ? size : room - 2;
    while (((unsigned char)name[kept] & 0xc0) == 0x80) /* Not within a character. */
        kept--;
    print_xml(out, name, kept);
    text_string(out, kept < size ? "&#8230;" : "");
}

static void print_box(struct text *out, const struct profile *profile, const struct box *box)
{
    const char *item = profile_terms[profile->type].item;
    double share = box->depth == 0 ? 100 : percent(box->nanoseconds, profile->nanoseconds);
    text_format(out, "<svg class=\"%s s%u\" x=\"%.6f%%\" y=\"%zu\" width=\"%.6f%%\" height=\"%d\"><title>",
                class_of(box), shade_of(box->name), percent(box->start, profile->nanoseconds),
                HEADER_HEIGHT + box->depth * ROW_HEIGHT, share, ROW_HEIGHT);
    print_xml_string(out, box->name);
    text_format(out, "\n%s, %.2f%%", show_duration(box->nanoseconds).text, share);
    if (item)
        text_format(out, ", %s %s%s", show_count(box->count).text, item, plural(box->count));
    text_string(out, "</title><rect width=\"100%\" height=\"100%\" rx=\"2\"/><text x=\"4\" y=\"13.5\">");
    print_label(out, box->name, share);
    text_string(out, "</text></svg>\n");
}

static void print_header(struct text *out, struct profile *profile)
{
    text_format(out, "<text id=\"heading\" x=\"12\" y=\"28\">%s<tspan dx=\"10\">",
                profile_terms[profile->type].title);
    print_xml_string(out, text_terminated(&profile->subject));
    text_string(out, "</tspan></text>\n<text id=\"total\" x=\"12\" y=\"50\">");
    profile_describe_total(out, profile);
    text_string(out, profile->caveat.size > 0 ? ". " : "");
    print_xml_string(out, text_terminated(&profile->caveat));
    text_string(out, "</text>\n<text id=\"status\" x=\"12\" y=\"73\"/>\n"
                     "<text id=\"search\" x=\"100%\" dx=\"-12\" y=\"28\"/>\n");
}

bool write_svg(struct text *out, struct profile *profile, const struct format_options *options)
{
    (void)options;
    struct call_paths paths = paths_create(profile);
    struct boxes boxes = lay_out(&paths, profile);

    text_format(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\">\n<style>\n",
                WIDTH, HEADER_HEIGHT + (boxes.rows + 1) * ROW_HEIGHT);
    text_bytes(out, (const char *)flame_css, sizeof flame_css);
    text_string(out, "</style>\n<rect id=\"page\" width=\"100%\" height=\"100%\"/>\n");
    print_header(out, profile);
    text_string(out, "<svg id=\"boxes\" x=\"1%\" width=\"98%\">\n");
    for (size_t i = 0; i < boxes.count; i++)
        print_box(out, profile, &boxes.items[i]);
    text_string(out, "</svg>\n<script><![CDATA[\n");
    text_bytes(out, (const char *)flame_js, sizeof flame_js);
    text_string(out, "]]></script>\n</svg>\n");

    free(boxes.items);
    paths_free(&paths);
    return true;
}
