#include "export/averages.h"

#include <string.h>

static void widen(struct averages *averages)
{
    const double width = (double)(UINT64_C(1) << averages->shift++);
    for (size_t i = 0; i < AVERAGE_STEPS / 2; i++) {
        const int64_t first = averages->steps[2 * i].change;
        averages->steps[i].time =
            averages->steps[2 * i].time + (double)first * width + averages->steps[2 * i + 1].time;
        averages->steps[i].change = first + averages->steps[2 * i + 1].change;
    }
    memset(&averages->steps[AVERAGE_STEPS / 2], 0, sizeof averages->steps / 2);
}

static void add_change(struct averages *averages, uint64_t time, int change)
{
    const size_t step = (size_t)(time >> averages->shift);
    const uint64_t rest = (UINT64_C(1) << averages->shift) - (time - ((uint64_t)step << averages->shift));
    averages->steps[step].change += change;
    averages->steps[step].time += (double)(change * (int64_t)rest);
}

void averages_add(struct averages *averages, uint64_t from, uint64_t until)
{
    while (until >> averages->shift >= AVERAGE_STEPS)
        widen(averages);
    add_change(averages, from, 1);
    add_change(averages, until, -1);
}

void averages_list(const struct averages *averages, uint64_t end, average_fn *take, void *context)
{
    const uint64_t width = UINT64_C(1) << averages->shift;
    int64_t open = 0;
    double last = -1;
    /* The step after the last is empty, and takes the count back to 0 if the spans end early. */
    for (size_t i = 0; i <= AVERAGE_STEPS && i * width < end; i++) {
        const double time = i < AVERAGE_STEPS ? (double)open * (double)width + averages->steps[i].time : 0;
        const double average = time / (double)MIN(width, end - i * width);
        if (average != last)
            take(context, i * width, average);
        last = average;
        open += i < AVERAGE_STEPS ? averages->steps[i].change : 0;
    }
}
