/* What holds for the timeline of any trace. The fuzz target checks it too, so this needs no cmocka. */
#ifndef TESTS_TIMELINE_PROPERTIES_H
#define TESTS_TIMELINE_PROPERTIES_H

#include <gotrace/timeline.h>

struct verdict {
    const char *broken; /* The first condition that did not hold, or NULL. */
    uint32_t kinds;     /* Those that were seen. */
};

/* Takes all of the reader's events. The seed picks batches, moments, and kinds for a second timeline. With
 * `is_midway` the reader has passed over statuses, so events alone show the goroutines. */
struct verdict check_timeline(gotrace_reader *reader, uint64_t seed, bool is_midway);

#endif
