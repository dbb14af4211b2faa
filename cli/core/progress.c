#include "core/progress.h"

#include "core/clock.h"
#include "core/values.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { FIRST_DELAY_MS = 500, INTERVAL_MS = 100 };

static struct {
    int64_t due_ms; /* 0 before the first call. */
    int width;      /* Of what is on the screen. */
    bool disabled;
} bar;

/* For `bar`, and for standard error, so that no bar is drawn between an erasure and the line after it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void draw(uint64_t done, uint64_t total)
{
    static const char full[] = "##############################";
    const int cells = (int)sizeof full - 1;
    int percent = done < total ? (int)(100 * (double)done / (double)total) : 100;
    /* The cursor goes back to the margin, so that a prompt after an interrupt overwrites the bar. */
    if (total == 0)
        bar.width = fprintf(stderr, "%9s read%*s\r", show_size(done).text, cells - 7, "");
    else
        bar.width = fprintf(stderr, "[%-*.*s] %3d%%\r", cells, percent * cells / 100, full, percent);
}

static void draw_if_due(uint64_t done, uint64_t total)
{
    if (bar.disabled)
        return;
    int64_t now = (int64_t)(monotonic_time() / MILLISECOND);
    if (bar.due_ms == 0) {
        bar.due_ms = now + FIRST_DELAY_MS;
        bar.disabled = !isatty(STDERR_FILENO);
    } else if (now >= bar.due_ms) {
        bar.due_ms = now + INTERVAL_MS;
        pid_t foreground = tcgetpgrp(STDERR_FILENO);
        if (foreground < 0 || foreground == getpgrp())
            draw(done, total);
    }
}

static void erase(void)
{
    if (bar.width > 0)
        (void)fprintf(stderr, "%*s\r", bar.width - 1, "");
    bar.width = 0;
}

void progress_show(uint64_t done, uint64_t total)
{
    (void)pthread_mutex_lock(&lock);
    draw_if_due(done, total);
    (void)pthread_mutex_unlock(&lock);
}

void progress_print_line(const char *line, size_t size)
{
    (void)pthread_mutex_lock(&lock);
    erase();
    (void)fwrite(line, 1, size, stderr);
    (void)pthread_mutex_unlock(&lock);
}

void progress_erase(void)
{
    progress_print_line("", 0);
}

void progress_disable(void)
{
    (void)pthread_mutex_lock(&lock);
    erase();
    bar.disabled = true;
    (void)pthread_mutex_unlock(&lock);
}
