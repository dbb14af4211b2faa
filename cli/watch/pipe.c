/* Watching standard input. */
#include "core/input.h"
#include "watch/session.h"

#include <poll.h>
#include <unistd.h>

/* Returns false if it is time to end instead. */
static bool await_input(struct session *session)
{
    struct pollfd stream = {.fd = STDIN_FILENO, .events = POLLIN};
    while (session_goes_on(session))
        if (poll(&stream, 1, TICK_MS) > 0)
            return true;
    return false;
}

int watch_pipe(struct session *session)
{
    if (!await_input(session))
        return EXIT_DONE;
    struct input *input = input_open("-");
    if (!input)
        return EXIT_FAILED;
    char chunk[64 << 10];
    size_t size = 0;
    int error = 0;
    bool is_accepted = true;
    while ((error = input_read(input, chunk, sizeof chunk, &size)) == 0 && size > 0 &&
           (is_accepted = session_feed(session, chunk, size)) && await_input(session))
        continue;
    const char *damage = error ? strerror(error) : input_damage(input);
    if (damage)
        say("cannot read standard input: %s", damage);
    struct text why = {0};
    bool is_explained = is_accepted && (size > 0 || damage); /* By a signal, or by the message above. */
    bool has_fault = session_end_stream(session, &why) != GOTRACE_OK && !is_explained;
    if (has_fault)
        say("%s", text_terminated(&why));
    text_free(&why);
    input_close(input);
    if (!has_fault && !damage && !session->saw_damage)
        return EXIT_DONE;
    return is_accepted && gotrace_recorder_statistics(session->recorder)->generations > 0 ? EXIT_PARTIAL
                                                                                          : EXIT_FAILED;
}
