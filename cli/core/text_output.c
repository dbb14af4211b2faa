/* A text as the buffer of an output. */
#include "core/output.h"
#include "core/text.h"

bool text_open(struct text *text, const char *path)
{
    *text = (struct text){.output = output_open(path, OUTPUT_TEXT), .flush = text_flush};
    return text->output != NULL;
}

void text_flush(struct text *text)
{
    if (text->size > 0 && output_write(text->output, text->data, text->size) != 0)
        text->failed = true;
    text->size = 0;
}

int text_close(struct text *text, int status)
{
    text_flush(text);
    status = output_close(text->output, status);
    text_free(text);
    return status;
}
