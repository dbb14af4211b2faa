/* A file's figures for people. */
#ifndef CLI_SUMMARY_SCREEN_H
#define CLI_SUMMARY_SCREEN_H

#include "core/text.h"
#include "summary/figures.h"

/* Without `shows_all`, the runtime's goroutines and the rows that do not fit one screen are only counted. */
void print_screen(struct text *out, const struct figures *figures, bool shows_all);

#endif
