/* Which frequency a generation's times are scaled by, when the trace gives none, several or a wrong one. */
#include "reader/reader.h"

#include "common/hash.h"

#include <inttypes.h>

/* v2 counts in 64 ns, except on Windows. v1 counts in 64 cycles of a clock taken to be near 2.5 GHz. */
#define USUAL_V2_FREQUENCY 15625000
#define USUAL_V1_FREQUENCY 40000000

static bool is_plausible(uint64_t frequency)
{
    return frequency >= 500000 && frequency <= UINT64_C(10000000000);
}

static unsigned weight_of(const gt_frequency *frequency)
{
    return 2U * is_plausible(frequency->value) + !frequency->out_of_place;
}

static void set_aside(gotrace_reader *reader, const gt_frequency *frequency, const char *why)
{
    GT_WARN(&reader->warnings, GOTRACE_WARNING_WRONG_CLOCK, 0, frequency->offset,
            "set aside a clock frequency of %" PRIu64 " ticks a second, %s", frequency->value, why);
}

void gt_offer_frequency(gotrace_reader *reader, gt_frequency offered)
{
    gt_frequency *chosen = &reader->generation.frequency;
    /* Go's readers take the last. */
    bool wins = !chosen->offset || gt_is_strict(reader) || weight_of(&offered) >= weight_of(chosen);
    if (chosen->offset && chosen->value != offered.value)
        set_aside(reader, wins ? chosen : &offered, "since the trace gives another that is likelier");
    if (wins)
        *chosen = offered;
}

static gt_explanation frequency_fault(const gotrace_reader *reader, const gt_frequency *frequency)
{
    gt_explanation fault;
    gt_line line = {fault.text, sizeof fault.text, 0};
    if (reader->v1)
        gt_line_print(&line, "the trace");
    else
        gt_line_print(&line, "generation %" PRIu64, reader->generation.number);
    if (!frequency->offset)
        gt_line_print(&line, " has no clock frequency");
    else if (frequency->value == 0)
        gt_line_print(&line, " gives its clock a frequency of zero");
    else if (frequency->value > INT64_MAX)
        gt_line_print(&line, " gives its clock a negative frequency, -%" PRIu64, -frequency->value);
    else
        gt_line_print(&line, " gives its clock a frequency of %" PRIu64, frequency->value);
    return fault;
}

/* For one that is missing, or not to be used. 0 is a failure. */
static uint64_t substitute(gotrace_reader *reader, const gt_frequency *stated)
{
    const gotrace_reader_options *options = &reader->options;
    uint64_t offset = stated->offset ? stated->offset : reader->generation.end;
    uint64_t frequency = options->override_frequency ? options->override_frequency : options->frequency;
    const char *origin = "as given";
    if (!frequency && !gt_is_salvaging(reader)) {
        gt_fail(&reader->failure, stated->offset ? GOTRACE_E_CORRUPT : GOTRACE_E_TRUNCATED, offset, "%s%s",
                frequency_fault(reader, stated).text,
                stated->offset ? "" : ", which comes near its end; was trace.Stop called?");
        return 0;
    }
    if (!frequency) {
        origin = reader->clock.frequency ? "as in the generation before" : "which is assumed";
        frequency = reader->v1 ? USUAL_V1_FREQUENCY : USUAL_V2_FREQUENCY;
        frequency = reader->clock.frequency ? reader->clock.frequency : frequency;
    }
    GT_WARN(&reader->warnings, GOTRACE_WARNING_FREQUENCY, 0, offset,
            "%s; times use %" PRIu64 " ticks a second, %s", frequency_fault(reader, stated).text, frequency,
            origin);
    return frequency;
}

/* Only the runtime has this fault, and it opens every string table alike. */
static uint64_t correct_windows_clock(gotrace_reader *reader, const gt_frequency *stated)
{
    const gotrace_text runtimes = {GT_V2_FIRST_FIXED_TEXT, sizeof GT_V2_FIRST_FIXED_TEXT - 1};
    const gt_string *first = gt_table_find(&reader->tables.strings, 1);
    uint64_t real = gotrace_format_real_frequency(&reader->format->format, stated->value);
    if (real == stated->value || !(first ? gt_same_text(first->text, runtimes) : reader->generation.lossy))
        return stated->value;
    GT_WARN(&reader->warnings, GOTRACE_WARNING_WRONG_CLOCK, 1, stated->offset,
            "the clock's frequency, %" PRIu64 ", is %" PRIu64
            " times too high, as Go 1.22.0 wrote it on Windows; %s",
            stated->value, stated->value / real,
            gt_is_salvaging(reader)
                ? "times were corrected"
                : "every duration is that much too short, which 'gotrace repair' corrects");
    return gt_is_salvaging(reader) ? real : stated->value;
}

bool gt_settle_clock(gotrace_reader *reader)
{
    gt_frequency stated = reader->generation.frequency;
    bool is_valid = stated.value != 0 && stated.value <= INT64_MAX;
    if (is_valid && reader->generation.garbled && stated.out_of_place) {
        set_aside(reader, &stated, "which stands among damaged bytes");
        stated = (gt_frequency){0};
        is_valid = false;
    }
    uint64_t frequency = is_valid && !reader->options.override_frequency
                             ? correct_windows_clock(reader, &stated)
                             : substitute(reader, &stated);
    if (frequency && frequency != reader->clock.frequency) {
        uint64_t origin = reader->clock.origin;
        reader->clock = gt_clock_of(frequency);
        gt_clock_advance(&reader->clock, origin);
    }
    return frequency != 0;
}
