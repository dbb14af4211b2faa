/* Options that take lists, with commas between the items, and that may be repeated. The functions return
 * false after a usage error. */
#ifndef CLI_LISTS_H
#define CLI_LISTS_H

#include "core/command.h"

typedef bool list_item_fn(void *context, const struct call *call, const char *item);

bool for_each_item(const struct call *call, const char *option, list_item_fn *take, void *context);

/* Marks the types of ordered events that the option names, in any case; a final * matches any ending. */
bool types_from_option(bool types[GOTRACE_TYPE_LIMIT], const struct call *call, const char *option);

struct id_list {
    uint64_t *ids; /* The caller frees it. */
    size_t count;
};

bool ids_from_option(struct id_list *list, const struct call *call, const char *option);
bool id_list_has(const struct id_list *list, uint64_t id);

#endif
