#include "core/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const char *file, const char *purpose, const struct library_function *functions,
                  size_t count)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        say("%s needs the library %s; install it (%s)", purpose, file, dlerror());
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, functions[i].name);
        if (!address) {
            say("%s needs a newer %s: this one lacks %s", purpose, file, functions[i].name);
            return false;
        }
        memcpy(functions[i].pointer, (const void *)&address, sizeof address);
    }
    return true;
}
