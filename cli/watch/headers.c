#include "watch/headers.h"

#include "core/input.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!#$%&'*+-.^_`|~"
#define UTF8_BOM "\xef\xbb\xbf"

/* Returns NULL, or what is wrong with the header. */
static const char *append(struct curl_slist **list, const char *header)
{
    const char *colon = header + strspn(header, NAME_BYTES);
    if (colon == header || *colon != ':')
        return "is not of the form NAME: VALUE";
    if (!colon[1 + strspn(colon + 1, " \t")])
        return "has no value";
    for (const char *at = colon; *at; at++)
        if ((unsigned char)*at < ' ' && *at != '\t')
            return "has a line break or another control character";
    struct curl_slist *longer = libcurl.curl_slist_append(*list, header);
    *list = longer ? longer : *list;
    return longer ? NULL : "does not fit in memory";
}

static int append_lines(struct curl_slist **list, const char *path, char *text)
{
    size_t count = 0;
    char *line = text + (strncmp(text, UTF8_BOM, strlen(UTF8_BOM)) == 0 ? strlen(UTF8_BOM) : 0);
    for (size_t number = 1; *line; number++) {
        char *end = line + strcspn(line, "\r\n");
        char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        line += strspn(line, " \t");
        const char *fault = *line ? append(list, line) : NULL;
        if (fault)
            return fail("%s: the header on line %zu %s", path, number, fault);
        count += *line != '\0';
        line = next;
    }
    return count > 0 ? EXIT_DONE : fail("%s holds no header", path);
}

static int append_file(struct curl_slist **list, const char *path)
{
    struct input *input = input_open(path);
    size_t size = 0;
    char *text = input ? input_load(input, &size) : NULL;
    input_close(input);
    if (!text)
        return EXIT_FAILED;
    text = must_resize(text, size + 1, 1);
    text[size] = '\0';
    int status = strlen(text) == size ? append_lines(list, path, text)
                                      : fail("%s has NUL bytes, as UTF-16 does; save it as UTF-8", path);
    free(text);
    return status;
}

int headers_read(const struct call *call, struct curl_slist **list)
{
    struct curl_slist *fresh = NULL;
    int status = EXIT_DONE;
    const char *value;
    for (size_t i = 0; status == EXIT_DONE && (value = option_text_at(call, "header", i)); i++) {
        const char *fault = *value == '@' ? NULL : append(&fresh, value);
        if (fault)
            status = usage_error(call, "--header number %zu %s", i + 1, fault);
        else if (*value == '@')
            status = append_file(&fresh, value + 1);
    }
    libcurl.curl_slist_free_all(status == EXIT_DONE ? *list : fresh);
    *list = status == EXIT_DONE ? fresh : *list;
    return status;
}

bool headers_can_be_reread(const struct call *call)
{
    const char *value;
    struct stat file;
    for (size_t i = 0; (value = option_text_at(call, "header", i)); i++)
        if (*value == '@' && (stat(value + 1, &file) != 0 || !S_ISREG(file.st_mode)))
            return false;
    return true;
}
