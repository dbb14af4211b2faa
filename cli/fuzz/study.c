#include "fuzz/study.h"

#include "core/clock.h"
#include "core/values.h"
#include "fuzz/blame.h"
#include "fuzz/case.h"
#include "synth/corners.h"
#include "synth/reduce.h"

#include <stdlib.h>

struct study {
    struct runner *runner;
    struct finding *finding;
    struct failure_case failure; /* The one to save. */
};

static void copy_text(struct text *copy, gotrace_text text)
{
    copy->size = 0;
    text_bytes(copy, text.data, text.size);
}

static void keep_latest(struct study *study, gotrace_text trace)
{
    struct verdict spare = study->failure.verdict;
    study->failure.verdict = study->runner->latest;
    study->runner->latest = spare;
    copy_text(&study->failure.trace, trace);
}

static bool fails_alike(void *context, gotrace_text trace)
{
    struct study *study = context;
    return runner_fails_as(study->runner, trace, study->finding->key);
}

/* An interrupt leaves no time for another run, so the output is kept as it comes. */
static bool keep_if_alike(void *context, gotrace_text trace)
{
    bool is_alike = fails_alike(context, trace);
    if (is_alike)
        keep_latest(context, trace);
    return is_alike;
}

static bool is_slow(const struct study *study)
{
    return study->failure.verdict.result.kind >= ENDED_BY_TIMEOUT;
}

static bool hangs(const struct study *study)
{
    return study->failure.verdict.result.kind == ENDED_BY_TIMEOUT;
}

/* The one that a slow failure runs into. */
static uint64_t *limit_of(const struct study *study)
{
    return hangs(study) ? &study->runner->trial.timeout : &study->runner->trial.most_memory;
}

/* A study takes hundreds of runs, which cannot each wait for the whole limit. The tighter one leaves twice
 * the room that a plain trace needs, unless the program fails on that in any case. Returns the whole. */
static uint64_t tighten_limit(struct study *study, uint32_t version)
{
    uint64_t *limit = limit_of(study);
    const uint64_t whole = *limit;
    const uint64_t tightest = hangs(study)
                                  ? MAX(whole / 20, MAX(MILLISECOND, 2 * study->runner->board->slowest))
                                  : MAX(whole / 8, 256 << 20);
    struct sample plain = {
        .options = {.size = sizeof plain.options, .version = version, .avoid = GOTRACE_ALL_CORNERS}};
    if (is_slow(study) && tightest < whole && sample_generate(&plain)) {
        *limit = tightest / 2;
        while (*limit < whole && fails_alike(study, text_view(&plain.trace)))
            *limit *= 2;
        *limit = *limit < whole ? MIN(2 * *limit, whole) : tightest;
    }
    text_free(&plain.trace);
    return whole;
}

static char *describe_cause(uint64_t corners)
{
    if (!corners)
        return must_format("needs no corner, so a real trace may do the same");
    struct text cause = {0};
    text_format(&cause, "needs the corner%s ", corners & (corners - 1) ? "s" : "");
    text_corners(&cause, corners);
    (void)text_terminated(&cause);
    return cause.data;
}

static void explain(struct study *study, const struct sample *sample)
{
    struct finding *finding = study->finding;
    struct board *board = study->runner->board;
    uint64_t corners;
    finding->hits_to_explain = 8 * finding->hits;
    if (!blame_corners(&corners, sample, fails_alike, study) || trial_is_over(&study->runner->trial))
        return;
    study->failure.cause = describe_cause(corners);
    if (corners || !finding->is_valid)
        say("%s: it %s", finding->signature.name, study->failure.cause);
    finding->hits_to_explain = corners ? 0 : UINT64_MAX;
    while (corners & (corners - 1)) /* Avoiding one is enough, and the last is the narrowest. */
        corners &= corners - 1;
    finding->corners |= corners;
    board->corners |= corners;
    board->slow_corners |= is_slow(study) ? corners : 0;
}

static void shrink(struct study *study, struct reduction *reduction)
{
    copy_text(&reduction->best, text_view(&study->failure.trace));
    reduction->info = study->failure.info;
    reduce(reduction);
    study->failure.info = editor_inspect(&reduction->editor, text_view(&study->failure.trace));
}

static bool save(struct study *study, const struct call *call)
{
    study->finding->records = study->failure.info.records;
    return study->finding->is_saved = case_save(&study->failure, call);
}

static void announce(const struct study *study, const char *program)
{
    const struct signature *signature = &study->failure.verdict.signature;
    say("%s: %s %s%s%s%s%s", signature->name, program, study->failure.ending, *signature->message ? ": " : "",
        signature->message, *signature->frames ? ", in " : "", signature->frames);
}

/* The whole trace is saved first, so that nothing can lose it. */
static bool study_new(struct study *study, const struct sample *sample, const struct call *call)
{
    struct trial *trial = &study->runner->trial;
    struct reduction reduction = {.trial = trial, .fails_alike = keep_if_alike, .context = study};
    editor_open(&reduction.editor, gotrace_format_find(sample->options.version));
    study->failure.info = editor_inspect(&reduction.editor, text_view(&sample->trace));
    study->failure.ending = trial_describe(trial, study->failure.verdict.result);
    announce(study, call->program[0]);
    bool is_saved = save(study, call);
    if (is_saved) {
        uint64_t whole = tighten_limit(study, sample->options.version);
        if (sample->is_generated)
            explain(study, sample);
        shrink(study, &reduction);
        *limit_of(study) = whole;
        if (fails_alike(study, text_view(&study->failure.trace)) || (trial->interrupted && !is_slow(study)))
            is_saved = save(study, call);
        else if (!trial_is_over(trial))
            say("%s: warning: it does not fail every time, and is kept whole",
                study->finding->signature.name);
    }
    text_free(&reduction.best);
    editor_close(&reduction.editor);
    return is_saved;
}

static void study_again(struct study *study, const struct sample *sample)
{
    uint64_t whole = tighten_limit(study, sample->options.version);
    explain(study, sample);
    *limit_of(study) = whole;
}

bool study_failure(struct finding *finding, struct runner *runner, const struct sample *sample,
                   const struct call *call)
{
    if (atomic_exchange(&finding->is_busy, true))
        return true;
    struct study study = {.runner = runner, .finding = finding};
    keep_latest(&study, text_view(&sample->trace));
    finding->signature = study.failure.verdict.signature;
    bool is_well = true;
    /* A valid trace makes a better case than a mutant. */
    if (!finding->is_saved || (sample->is_valid && !finding->is_valid)) {
        is_well = study_new(&study, sample, call);
        finding->is_valid = sample->is_valid;
    } else if (sample->is_generated && (finding->corners & ~sample->options.avoid) == 0 &&
               finding->hits >= finding->hits_to_explain) {
        study_again(&study, sample);
    }
    case_free(&study.failure);
    finding->is_busy = false;
    return is_well;
}
