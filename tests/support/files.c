#include "support.h"

#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>

struct bytes load_file(const char *path)
{
    struct stat info;
    FILE *file = fopen(path, "rb");
    if (!file)
        fail_msg("cannot open %s", path);
    assert_int_equal(fstat(fileno(file), &info), 0);
    struct bytes bytes = {calloc((size_t)info.st_size + 1, 1), (size_t)info.st_size};
    assert_non_null(bytes.data);
    assert_int_equal(fread(bytes.data, 1, bytes.size, file), bytes.size);
    fclose(file);
    return bytes;
}

struct bytes load_testdata(const char *name)
{
    struct path path = path_join(TESTDATA, name);
    return load_file(path.text);
}

void save_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        fail_msg("cannot create %s", path);
    assert_true(size == 0 || fwrite(data, 1, size, file) == size);
    assert_int_equal(fclose(file), 0);
}

bool file_exists(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0;
}

struct path path_join(const char *folder, const char *name)
{
    struct path path;
    int length = snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    assert_in_range(length, 0, sizeof path.text - 1);
    return path;
}

struct paths list_testdata(const char *pattern)
{
    struct path whole = path_join(TESTDATA, pattern);
    glob_t found;
    if (glob(whole.text, 0, NULL, &found) != 0)
        fail_msg("nothing matches %s", whole.text);
    struct paths paths = {calloc(found.gl_pathc, sizeof *paths.items), found.gl_pathc};
    assert_non_null(paths.items);
    for (size_t i = 0; i < paths.count; i++)
        snprintf(paths.items[i].text, sizeof paths.items[i].text, "%s", found.gl_pathv[i]);
    globfree(&found);
    return paths;
}

struct path make_temp_folder(void)
{
    const char *parent = getenv("TMPDIR");
    struct path path = path_join(parent ? parent : "/tmp", "gotrace-test-XXXXXX");
    assert_non_null(mkdtemp(path.text));
    return path;
}

void remove_folder(const char *path)
{
    struct outcome outcome = RUN("rm", "-rf", "--", path);
    assert_int_equal(outcome.status, 0);
    outcome_free(&outcome);
}
