/* One command line, many files. */
#include "core/command.h"

#include "core/text.h"

int worse_status(int one, int other)
{
    static const int severity[] = {[EXIT_DONE] = 0, [EXIT_PARTIAL] = 1, [EXIT_FAILED] = 2, [EXIT_USAGE] = 3};
    return severity[one] > severity[other] ? one : other;
}

int for_each_operand(const struct call *call, operand_fn *work, void *context)
{
    struct text out;
    if (!text_open(&out, option_output(call)))
        return EXIT_FAILED;
    int status = EXIT_DONE;
    struct call one = *call;
    for (size_t i = 0; i < call->operand_count && !out.failed; i++) {
        one.operand = call->operands[i];
        status = worse_status(status, work(&one, &out, context));
        text_flush(&out);
    }
    return text_close(&out, status);
}
