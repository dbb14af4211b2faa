#include "core/path.h"

#include "core/base.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path)
{
    const char *name = path_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

bool make_folder(const char *folder)
{
    char *path = must_format("%s/", folder);
    int error = *folder ? 0 : ENOENT;
    for (char *slash = path; !error && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        error = mkdir(path, 0777) == 0 || errno == EEXIST ? 0 : errno;
        *slash = '/';
    }
    if (!error && access(path, R_OK | W_OK | X_OK) != 0)
        error = errno;
    if (error)
        say("cannot write to the folder '%s': %s", folder, strerror(error));
    free(path);
    return !error;
}
