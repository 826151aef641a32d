/* Reading words, numbers and small files. Bad input is refused, which exits. */
#ifndef MPIEXEC_WORDS_H
#define MPIEXEC_WORDS_H

#include "launch/support.h"

/* `what` names the number's origin in the refusal. */
int parse_number(const char *what, const char *text, int least, int most);

/* Calls back with the words of each line that has any, and its place as "FILE:LINE". Quotes keep
 * spaces in a word, and # begins a comment. The words last as long as the process. */
void read_lines(const char *path, void (*take)(void *context, const char *place, char **words),
                void *context);

#endif
