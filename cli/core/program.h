/* The user's program, as given after `--`. */
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

/* Its words with `path` in place of {}, or else at the end. They end with NULL. */
char **program_words(char *const *program, const char *path);
void program_words_free(char **words);

#endif
