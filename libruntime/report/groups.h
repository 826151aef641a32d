/* Gives ranks of which the same is to be said one line between them. */
#ifndef RUNTIME_REPORT_GROUPS_H
#define RUNTIME_REPORT_GROUPS_H

#include "report/phrases.h"

/* Writes what there is to say of the viewpoint's rank, which may be nothing. */
typedef void remark(struct buffer *text, const struct findings *findings,
                    struct viewpoint viewpoint, const void *context);

/* Adds a few lines of the form "\nINDENT ranks 0-3: REMARK". The more the ranks differ, the less
 * detail they get. */
void write_groups(struct buffer *text, const char *indent, const struct findings *findings,
                  remark *write_remark, const void *context);

#endif
