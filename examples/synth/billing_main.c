/* billing TRACE: the consumer as a program, for `gotrace shrink` to run. */
#include "billing.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int fd = argc == 2 ? open(argv[1], O_RDONLY) : -1;
    gotrace_reader_options options = {.size = sizeof options, .mode = GOTRACE_MODE_STRICT};
    gotrace_reader *reader;
    if (fd < 0 || gotrace_reader_create(&reader, &options) != GOTRACE_OK) {
        fprintf(stderr, "usage: billing TRACE\n");
        return 2;
    }
    gotrace_reader_from_fd(reader, fd);
    struct bill bill = {0};
    gotrace_status status = bill_regions(reader, &bill);
    if (status == GOTRACE_END)
        printf("%" PRIu64 " tasks spent %" PRIu64 " ns in %" PRIu64 " regions\n", bill.tasks,
               bill.nanoseconds, bill.regions);
    else
        fprintf(stderr, "billing: %s\n", gotrace_reader_error(reader)->message);
    gotrace_reader_destroy(reader);
    close(fd);
    return status != GOTRACE_END;
}
