#include "support.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

struct guarded guard_copy(const void *data, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t readable = (size + page - 1) / page * page;

    int zero = open("/dev/zero", O_RDWR); /* POSIX.1-2008 has no anonymous mappings. */
    uint8_t *mapping = mmap(NULL, readable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE, zero, 0);
    close(zero);
    assert_true(mapping != MAP_FAILED);
    assert_int_equal(mprotect(mapping + readable, page, PROT_NONE), 0);

    struct guarded guarded = {mapping + readable - size, mapping, readable + page};
    if (data)
        memcpy(guarded.data, data, size);
    return guarded;
}

void guard_free(struct guarded *guarded)
{
    assert_int_equal(munmap(guarded->mapping, guarded->mapping_size), 0);
}
