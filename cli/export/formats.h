/* The two exports. Each returns an exit_status, and closes the output. */
#ifndef CLI_EXPORT_FORMATS_H
#define CLI_EXPORT_FORMATS_H

#include "core/output.h"
#include "explain/selector.h"

int export_perfetto(const struct call *call, const struct selector *selector, struct output *output);
int export_sqlite(const struct call *call, const struct selector *selector, struct output *output);

#endif
