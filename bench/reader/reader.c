/* The reader's time an event, and its peak memory: bench-reader TRACE... */
#include "reader/measure.h"

int main(int argc, char **argv)
{
    return measure_files(argc, argv, NO_CONSUMER);
}
