/* The mutator of every target whose input is a trace. Edits of events reach the code behind the decoder;
 * libFuzzer's own edits of bytes, mixed in, reach the code for damage. */
#include <gotrace/synth.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    size_t new_size = seed % 3 == 0 ? 0 : gotrace_mutate(data, size, max_size, seed);
    return new_size ? new_size : LLVMFuzzerMutate(data, size, max_size);
}
