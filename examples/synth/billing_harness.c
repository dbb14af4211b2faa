/* The consumer as a libFuzzer target, with gotrace's mutator in place of the one that flips bytes. */
#include "billing.h"

#include <gotrace/synth.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gotrace_reader_options options = {.size = sizeof options, .mode = GOTRACE_MODE_STRICT};
    gotrace_reader *reader;
    if (gotrace_reader_create(&reader, &options) == GOTRACE_OK) {
        gotrace_reader_from_memory(reader, data, size);
        bill_regions(reader, &(struct bill){0});
        gotrace_reader_destroy(reader);
    }
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return gotrace_mutate(data, size, max_size, seed);
}
