#include "explain/choices.h"

#include "common/hash.h"
#include "timeline/following.h"
#include "timeline/place.h"

#include <inttypes.h>

enum { LONGEST_NAME = 80 };

void choices_note(struct choices *choices, const gotrace_span *span)
{
    const bool is_life = span->kind == GOTRACE_SPAN_LIFE;
    const uint64_t length = span->until - span->from;
    gotrace_text name = is_life ? span->function : span->name;
    name.size = MIN(name.size, LONGEST_NAME + 1);
    size_t at = 0;
    while (at < choices->count && !gt_same_text(text_view(&choices->longest[at].name), name))
        at++;
    at = MIN(at, MOST_CHOICES - 1);
    if ((at < choices->count && length <= choices->longest[at].length) ||
        (is_life && is_runtime_goroutine(name)) || (name.size == 0 && !is_life))
        return;
    choices->count = MAX(choices->count, at + 1);
    struct choice choice = {choices->longest[at].name, is_life ? span->goroutine : span->task, length};
    choice.name.size = 0;
    text_bytes(&choice.name, name.data, name.size);
    for (; at > 0 && choices->longest[at - 1].length < length; at--)
        choices->longest[at] = choices->longest[at - 1];
    choices->longest[at] = choice;
}

static void list_choices(struct text *message, const struct choices *choices, bool by_id)
{
    for (const struct choice *choice = choices->longest; choice < choices->longest + choices->count;
         choice++) {
        gotrace_text name = {choice->name.data, MIN(choice->name.size, LONGEST_NAME)};
        text_string(message, choice == choices->longest ? " " : ", ");
        if (by_id)
            text_format(message, "%" PRIu64 "%s", choice->id, name.size ? " (" : "");
        if (by_id)
            text_escaped(message, name);
        else
            text_quoted(message, name);
        text_format(message, "%s%s", name.size < choice->name.size ? "..." : "",
                    by_id && name.size ? ")" : "");
    }
}

void choices_say(const struct choices *choices, const struct selector *selector, const char *trace)
{
    struct text message = {0};
    text_string(&message, has_selector(selector) ? kind_name(selector->kinds) : "task or region");
    for (size_t i = 0; i < selector->ids.count; i++)
        text_format(&message, "%s%" PRIu64, i ? " or " : " ", selector->ids.ids[i]);
    if (selector->name) {
        text_string(&message, " named ");
        text_quoted(&message, text_of_string(selector->name));
    }
    if (has_range(selector))
        text_string(&message, choices->is_outside_range ? " in that time, only outside it" : " in that time");
    if (choices->count > 0) {
        text_string(&message, selector->name           ? "; it has"
                              : has_selector(selector) ? "; choose one such as"
                                                       : "; with --goroutine, choose one such as");
        list_choices(&message, choices, !selector->name);
    } else if (has_selector(selector) && !choices->is_outside_range) {
        text_string(&message, ", nor any other");
    }
    say("%s has no %s", trace, text_terminated(&message));
    text_free(&message);
}

void choices_free(struct choices *choices)
{
    for (size_t i = 0; i < choices->count; i++)
        text_free(&choices->longest[i].name);
}
