/* The build runs this to make the manual page and the completions. */
#include "manual/describe.h"

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*describe)(struct text *out);
    } forms[] = {
        {"man", describe_for_man},
        {"bash", describe_for_bash},
        {"zsh", describe_for_zsh},
        {"fish", describe_for_fish},
    };
    struct text out;
    for (size_t i = 0; argc == 2 && i < COUNT(forms); i++) {
        if (strcmp(argv[1], forms[i].name) == 0 && text_open(&out, "-")) {
            forms[i].describe(&out);
            return text_close(&out, EXIT_DONE);
        }
    }
    return fail("usage: describe man|bash|zsh|fish");
}
