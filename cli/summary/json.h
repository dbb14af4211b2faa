/* A file's figures for programs. */
#ifndef CLI_SUMMARY_JSON_H
#define CLI_SUMMARY_JSON_H

#include "core/text.h"
#include "summary/figures.h"

/* One line. */
void print_figures_as_json(struct text *out, const struct figures *figures);

#endif
