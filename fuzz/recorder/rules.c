/* The first line is a rule, and the rest a text for it to match. */
#include "fuzz.h"

#include "recorder/rule.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(1, size + 1);
    REQUIRE(text);
    if (size)
        memcpy(text, data, size);
    size_t length = strcspn(text, "\n");
    gotrace_text rest = {text + length, size - length};
    text[length] = '\0';
    gt_rule rule;
    gt_failure failure;
    if (gt_rule_parse(&rule, text, &failure) == GOTRACE_OK) {
        REQUIRE(strcmp(rule.text, text) == 0 && gt_rule_is_like(&rule, &rule));
        REQUIRE(rule.above >= 0 && rule.rise >= 0 && rule.min < rule.max && rule.cooldown >= 0);
        REQUIRE(gt_rule_matches_name(&rule, rest) || rule.name.size);
        /* Read as a text, a pattern with no backslash matches itself. */
        gotrace_text own = {rule.text + rule.message.start, rule.message.size};
        REQUIRE(gt_rule_matches_message(&rule, own) || strchr(text, '\\'));
    } else {
        REQUIRE(failure.error.offset <= length && failure.text[0]);
        for (const char *at = failure.text; *at; at++)
            REQUIRE((unsigned char)*at >= ' ');
    }
    free(text);
    return 0;
}
