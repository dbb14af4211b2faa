/* A main that runs a fuzz target on files, and on the files of folders, without libFuzzer. */
#include "fuzz.h"

#include <dirent.h>
#include <sys/stat.h>

static void replay(const char *path, size_t size)
{
    /* Exactly as large as the input, so that a sanitizer sees any read past it. */
    uint8_t *data = malloc(size ? size : 1);
    FILE *file = fopen(path, "rb");
    REQUIRE(data && file && fread(data, 1, size, file) == size);
    fclose(file);
    fprintf(stderr, "%s\n", path);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
}

int main(int argc, char **argv)
{
    size_t count = 0;
    for (int i = 1; i < argc; i++) {
        struct stat info;
        REQUIRE(stat(argv[i], &info) == 0);
        if (!S_ISDIR(info.st_mode)) {
            replay(argv[i], (size_t)info.st_size);
            count++;
            continue;
        }
        DIR *folder = opendir(argv[i]);
        REQUIRE(folder);
        for (const struct dirent *entry; (entry = readdir(folder));) {
            char path[4096];
            snprintf(path, sizeof path, "%s/%s", argv[i], entry->d_name);
            REQUIRE(stat(path, &info) == 0);
            if (S_ISREG(info.st_mode)) {
                replay(path, (size_t)info.st_size);
                count++;
            }
        }
        closedir(folder);
    }
    printf("replayed %zu inputs\n", count);
    return count > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
