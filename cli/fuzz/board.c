#define _GNU_SOURCE /* MAP_ANONYMOUS */
#include "fuzz/board.h"

#include <errno.h>
#include <sys/mman.h>

struct board *board_open(void)
{
    void *board = mmap(NULL, sizeof(struct board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (board != MAP_FAILED)
        return board;
    say("cannot share memory with the jobs: %s", strerror(errno));
    return NULL;
}

void board_close(struct board *board)
{
    if (board)
        (void)munmap(board, sizeof *board);
}

struct finding *board_find(struct board *board, uint64_t key)
{
    for (struct finding *finding = board->findings; finding < board->findings + MOST_FINDINGS; finding++) {
        uint64_t held = 0;
        if (atomic_compare_exchange_strong(&finding->key, &held, key) || held == key)
            return finding;
    }
    return NULL;
}

size_t board_count(const struct board *board)
{
    size_t count = 0;
    while (count < MOST_FINDINGS && board->findings[count].key)
        count++;
    return count;
}
