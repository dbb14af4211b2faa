#include "core/program.h"

#include "core/base.h"

#include <stdlib.h>
#include <string.h>

char **program_words(char *const *program, const char *path)
{
    size_t count = 0;
    while (program[count])
        count++;
    char **words = must_allocate(count + 2, sizeof *words);
    bool has_path = false;
    for (size_t i = 0; i < count; i++) {
        const char *mark = strstr(program[i], "{}");
        words[i] = mark ? must_format("%.*s%s%s", (int)(mark - program[i]), program[i], path, mark + 2)
                        : must_format("%s", program[i]);
        has_path |= mark != NULL;
    }
    words[count] = has_path ? NULL : must_format("%s", path);
    return words;
}

void program_words_free(char **words)
{
    for (char **word = words; word && *word; word++)
        free(*word);
    free(words);
}
