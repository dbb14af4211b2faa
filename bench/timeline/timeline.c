/* The time an event of the reader and a timeline together, and their peak memory: bench-timeline TRACE... */
#include "reader/measure.h"

int main(int argc, char **argv)
{
    return measure_files(argc, argv, TIMELINE);
}
