/* The table of a job's ranks, for keel-ps and for a time limit. */
#ifndef RUNTIME_REPORT_LISTING_H
#define RUNTIME_REPORT_LISTING_H

#include "report/phrases.h"

/* The last line has no newline. */
void write_listing(struct buffer *text, const struct findings *findings);

#endif
