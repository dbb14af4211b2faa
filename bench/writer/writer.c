/* The time an event of the reader and the writer together, and their peak memory: bench-writer TRACE... */
#include "reader/measure.h"

int main(int argc, char **argv)
{
    return measure_files(argc, argv, WRITER);
}
