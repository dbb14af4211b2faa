/* Reads a rule: METRIC[:NAME][>THRESHOLD | ~MESSAGE][,OPTION=VALUE]... */
#include "recorder/rule.h"

#include "common/hash.h"
#include "common/line.h"

#include <math.h>

#define DEFAULT_COOLDOWN 60e9

static const struct {
    const char *name;
    gt_unit unit;
    bool has_names;
    const char *example;
} metrics[GT_METRIC_COUNT] = {
    [GT_GOROUTINES] = {"goroutines", GT_UNIT_COUNT, false, "goroutines>1000"},
    [GT_HEAP] = {"heap", GT_UNIT_BYTES, false, "heap>1GiB"},
    [GT_GC_HEAP] = {"gcheap", GT_UNIT_BYTES, false, "gcheap>+25%"},
    [GT_CPU] = {"cpu", GT_UNIT_PERCENT, false, "cpu>90%"},
    [GT_THREADS] = {"threads", GT_UNIT_COUNT, false, "threads>500"},
    [GT_PAUSE] = {"stw", GT_UNIT_NS, true, "stw>5ms"},
    [GT_SCHED] = {"sched", GT_UNIT_NS, false, "sched>50ms"},
    [GT_SYSCALL] = {"syscall", GT_UNIT_NS, true, "syscall>1s"},
    [GT_BLOCK] = {"block", GT_UNIT_NS, true, "block:sync>100ms"},
    [GT_ASSIST] = {"assist", GT_UNIT_NS, false, "assist>10ms"},
    [GT_REGION] = {"region", GT_UNIT_NS, true, "region:checkout>200ms"},
    [GT_TASK] = {"task", GT_UNIT_NS, true, "task>2s"},
    [GT_LOG] = {"log", GT_UNIT_COUNT, true, "log:error~timeout"},
};

static const struct {
    const char *name, *example;
} units[] = {
    [GT_UNIT_COUNT] = {"count", "a number such as 100"},
    [GT_UNIT_BYTES] = {"bytes", "a size such as 512MiB"},
    [GT_UNIT_PERCENT] = {"percent", "a percentage such as 25%"},
    [GT_UNIT_NS] = {"ns", "a duration such as 5ms"},
};

typedef enum { ABOVE, RISE, MIN, MAX, WARMUP, LIMIT, CORES, CPU_MAX, COOLDOWN, SETTING_COUNT } setting;

/* A rule's rise has no key: it is the threshold. */
static const char *const keys[SETTING_COUNT] = {
    [ABOVE] = "abs",   [RISE] = "",       [MIN] = "min",        [MAX] = "max",           [WARMUP] = "warmup",
    [LIMIT] = "limit", [CORES] = "cores", [CPU_MAX] = "cpumax", [COOLDOWN] = "cooldown",
};

typedef struct {
    gt_rule *rule;
    const char *at;
    gotrace_text values[SETTING_COUNT]; /* with no data if not given */
    double limit;
    gt_failure *failure;
} parser;

const char *gt_metric_unit_name(gt_metric metric)
{
    return units[metrics[metric].unit].name;
}

#define REFUSE(p, where, ...) refuse(p, where, gt_say(__VA_ARGS__).text)

static bool refuse(parser *p, const char *where, const char *cause)
{
    const char *text = p->rule->text;
    gt_fail(p->failure, GOTRACE_E_MISUSE, (uint64_t)(where - text), "rule %s: %s",
            gt_quote((gotrace_text){text, strlen(text)}).text, cause);
    return false;
}

static bool is_space(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/* Takes what comes before one of `stops`, without the spaces around it. */
static gotrace_text take_until(parser *p, const char *stops)
{
    while (is_space(*p->at))
        p->at++;
    const char *start = p->at;
    const char *end = start;
    while (*p->at && !strchr(stops, *p->at)) {
        bool counts = !is_space(*p->at);
        p->at += *p->at == '\\' && p->at[1] ? 2 : 1;
        end = counts ? p->at : end;
    }
    return (gotrace_text){start, (size_t)(end - start)};
}

static bool take(parser *p, char mark)
{
    bool found = *p->at == mark;
    p->at += found;
    return found;
}

static bool take_pattern(parser *p, const char *stops, gt_pattern *pattern)
{
    char mark = p->at[-1];
    gotrace_text text = take_until(p, stops);
    *pattern = (gt_pattern){(uint8_t)(text.data - p->rule->text), (uint8_t)text.size};
    return text.size || REFUSE(p, p->at, "nothing follows the '%c'", mark);
}

static bool take_metric(parser *p)
{
    gt_rule *rule = p->rule;
    gotrace_text word = take_until(p, ":<>=~,");
    while (rule->metric < GT_METRIC_COUNT && !gt_text_is(word, metrics[rule->metric].name))
        rule->metric++;
    if (rule->metric == GT_METRIC_COUNT)
        return REFUSE(p, word.data,
                      "%s is not one of goroutines, heap, gcheap, cpu, threads, stw, sched, syscall, block, "
                      "assist, region, task and log",
                      gt_quote(word).text);
    if (!take(p, ':'))
        return true;
    if (!metrics[rule->metric].has_names)
        return REFUSE(p, p->at - 1, "%s takes no name", metrics[rule->metric].name);
    return take_pattern(p, ">~,", &rule->name);
}

static bool take_condition(parser *p)
{
    gt_metric metric = p->rule->metric;
    if (metric == GT_LOG)
        return !take(p, '~') || take_pattern(p, ",", &p->rule->message);
    if (!take(p, '>'))
        return REFUSE(p, p->at, "it needs '>' and a threshold, as in '%s'; quote it in a shell",
                      metrics[metric].example);
    gotrace_text value = take_until(p, ",");
    if (metric < GT_LEVEL_COUNT && *value.data == '+')
        p->values[RISE] = (gotrace_text){value.data + 1, value.size - 1};
    else
        p->values[ABOVE] = value;
    return true;
}

static bool applies(setting key, gt_metric metric)
{
    if (key == LIMIT)
        return metrics[metric].unit == GT_UNIT_BYTES;
    return key > LIMIT || (key != RISE && metric < GT_LEVEL_COUNT);
}

static bool take_option(parser *p)
{
    gotrace_text word = take_until(p, "=,");
    for (setting key = 0; key < SETTING_COUNT; key++) {
        if (!gt_text_is(word, keys[key]) || !applies(key, p->rule->metric))
            continue;
        if (p->values[key].data)
            return REFUSE(p, word.data, "%s is given twice", key == ABOVE ? "the threshold" : keys[key]);
        if (!take(p, '='))
            return REFUSE(p, p->at, "%s needs '=' and a value", keys[key]);
        p->values[key] = take_until(p, ",");
        return true;
    }
    char known[128];
    gt_line line = {known, sizeof known, 0};
    for (setting key = 0; key < SETTING_COUNT; key++)
        if (applies(key, p->rule->metric))
            gt_line_print(&line, "%s%s", line.length ? ", " : "", keys[key]);
    return REFUSE(p, word.data, "%s is not an option of %s, which has %s", gt_quote(word).text,
                  metrics[p->rule->metric].name, known);
}

static bool parse_number(gotrace_text text, gt_unit unit, double *number)
{
    const double largest = 0x1p62; /* so that any value, and a sum of two, fits an integer */
    gt_quantity quantity;
    bool is_valid = gt_quantity_parse(text, unit, &quantity);
    *number = quantity.real;
    return is_valid && *number <= largest;
}

/* Leaves `*number` alone if the setting was not given. */
static bool parse_setting(parser *p, setting key, gt_unit unit, double *number)
{
    gotrace_text text = p->values[key];
    if (!text.data || parse_number(text, unit, number))
        return true;
    if (unit != GT_UNIT_BYTES || key == LIMIT || !parse_number(text, GT_UNIT_PERCENT, number))
        return REFUSE(p, text.data, "%s is not %s", gt_quote(text).text, units[unit].example);
    *number = *number * p->limit / 100;
    return p->limit > 0 || REFUSE(p, text.data, "a share of memory needs limit=SIZE or limit=cgroup");
}

static bool parse_limit(parser *p)
{
    if (!gt_text_is(p->values[LIMIT], "cgroup"))
        return parse_setting(p, LIMIT, GT_UNIT_BYTES, &p->limit);
    p->limit = (double)gt_cgroup_memory_limit("");
    return p->limit > 0 ||
           REFUSE(p, p->values[LIMIT].data, "no cgroup limits this process's memory; give limit=SIZE");
}

static bool parse_settings(parser *p)
{
    gt_rule *rule = p->rule;
    gt_unit unit = metrics[rule->metric].unit;
    rule->warmup = p->values[RISE].data ? GT_HISTORY : 0;
    if (!parse_limit(p) || !parse_setting(p, ABOVE, unit, &rule->above) ||
        !parse_setting(p, RISE, GT_UNIT_PERCENT, &rule->rise) || !parse_setting(p, MIN, unit, &rule->min) ||
        !parse_setting(p, MAX, unit, &rule->max) || !parse_setting(p, WARMUP, GT_UNIT_COUNT, &rule->warmup) ||
        !parse_setting(p, CORES, GT_UNIT_COUNT, &rule->cores) ||
        !parse_setting(p, CPU_MAX, GT_UNIT_PERCENT, &rule->cpu_max) ||
        !parse_setting(p, COOLDOWN, GT_UNIT_NS, &rule->cooldown))
        return false;
    if (p->values[CORES].data && rule->cores == 0)
        return REFUSE(p, p->values[CORES].data, "cores must be more than 0");
    if (rule->max <= rule->min || (!p->values[RISE].data && p->values[MAX].data && rule->max <= rule->above))
        return REFUSE(p, p->values[MAX].data, "with so low a max it can never fire");
    return true;
}

static bool take_rule(parser *p)
{
    if (!take_metric(p) || !take_condition(p))
        return false;
    while (take(p, ','))
        if (!take_option(p))
            return false;
    if (*p->at)
        return REFUSE(p, p->at, "'%c' has no place there; write it as in '%s'", *p->at,
                      metrics[p->rule->metric].example);
    return parse_settings(p);
}

gotrace_status gt_rule_parse(gt_rule *rule, const char *text, gt_failure *failure)
{
    *rule = (gt_rule){.above = INFINITY,
                      .rise = INFINITY,
                      .max = INFINITY,
                      .cpu_max = INFINITY,
                      .cooldown = DEFAULT_COOLDOWN};
    size_t size = text ? strnlen(text, GT_RULE_SIZE) : 0;
    if (size == 0)
        return gt_fail(failure, GOTRACE_E_MISUSE, 0, "a rule is empty");
    if (size == GT_RULE_SIZE)
        return gt_fail(failure, GOTRACE_E_MISUSE, size - 1, "rule %s: it is longer than %d bytes",
                       gt_quote((gotrace_text){text, size}).text, GT_RULE_SIZE - 1);
    memcpy(rule->text, text, size);
    parser p = {.rule = rule, .at = rule->text, .failure = failure};
    return take_rule(&p) ? GOTRACE_OK : GOTRACE_E_MISUSE;
}

static gotrace_text text_of(const gt_rule *rule, gt_pattern pattern)
{
    return (gotrace_text){rule->text + pattern.start, pattern.size};
}

/* With `anywhere`, the pattern is taken to have a star at each end. Only the latest star is ever retried. */
static bool matches(gotrace_text pattern, gotrace_text text, bool anywhere)
{
    size_t p = 0;
    size_t t = 0;
    size_t star_p = 0;
    size_t star_t = 0;
    bool has_star = anywhere;
    while (p < pattern.size || (t < text.size && !anywhere)) {
        size_t quoted = p + 1 < pattern.size && pattern.data[p] == '\\';
        if (p < pattern.size && pattern.data[p] == '*') {
            has_star = true;
            star_p = ++p;
            star_t = t;
        } else if (p < pattern.size && t < text.size && pattern.data[p + quoted] == text.data[t]) {
            p += 1 + quoted;
            t++;
        } else if (has_star && star_t < text.size) {
            p = star_p;
            t = ++star_t;
        } else {
            return false;
        }
    }
    return true;
}

bool gt_rule_matches_name(const gt_rule *rule, gotrace_text name)
{
    return !rule->name.size || matches(text_of(rule, rule->name), name, false);
}

bool gt_rule_matches_message(const gt_rule *rule, gotrace_text message)
{
    return matches(text_of(rule, rule->message), message, true);
}

bool gt_rule_is_like(const gt_rule *a, const gt_rule *b)
{
    return a->metric == b->metric && gt_same_text(text_of(a, a->name), text_of(b, b->name)) &&
           gt_same_text(text_of(a, a->message), text_of(b, b->message));
}
