#include <gotrace/base.h>

const char *gotrace_library_version(void)
{
    return GT_RELEASE;
}
