#include "commands/lists.h"

#include "core/values.h"

#include <gotrace/event.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool for_each_item(const struct call *call, const char *option, list_item_fn *take, void *context)
{
    bool is_well = true;
    const char *list = NULL;
    for (size_t i = 0; (list = option_text_at(call, option, i)); i++) {
        for (bool more = true; more && is_well;) {
            list += strspn(list, " ");
            size_t length = strcspn(list, ",");
            char *item = must_format("%.*s", (int)length, list);
            is_well = take(context, call, item);
            free(item);
            more = list[length] != '\0';
            list += length + more;
        }
    }
    return is_well;
}

static bool add_type(void *context, const struct call *call, const char *item)
{
    bool *types = context;
    size_t length = strlen(item);
    bool is_prefix = length > 0 && item[length - 1] == '*';
    bool found = false;
    for (unsigned type = 0; type < GOTRACE_TYPE_LIMIT; type++) {
        if (gotrace_type_is_ordered(type) &&
            strncasecmp(gotrace_type_name(type), item, is_prefix ? length - 1 : length + 1) == 0)
            found = types[type] = true;
    }
    if (!found)
        (void)usage_error(call,
                          "no ordered event has the type '%s'; types are named as in Go 1.%u, such as "
                          "GoBlock, GCBegin or UserLog",
                          item, gotrace_format_find(0)->version);
    return found;
}

bool types_from_option(bool types[GOTRACE_TYPE_LIMIT], const struct call *call, const char *option)
{
    return for_each_item(call, option, add_type, types);
}

struct id_option {
    struct id_list *list;
    const char *name;
};

static bool add_id(void *context, const struct call *call, const char *item)
{
    const struct id_option *option = context;
    struct id_list *list = option->list;
    uint64_t id = 0;
    if (!parse_number(item, &id) || id == GOTRACE_NONE) {
        (void)usage_error(call, "--%s takes ids, such as 1 or 7,42, not '%s'", option->name, item);
        return false;
    }
    list->ids = must_resize(list->ids, list->count + 1, sizeof id);
    list->ids[list->count++] = id;
    return true;
}

bool ids_from_option(struct id_list *list, const struct call *call, const char *option)
{
    return for_each_item(call, option, add_id, &(struct id_option){list, option});
}

bool id_list_has(const struct id_list *list, uint64_t id)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->ids[i] == id)
            return true;
    return false;
}
