/* The timeline, in the JSON form of Chrome's trace events. A rank is a process there. */
#ifndef KEEL_PROFILE_TRACE_H
#define KEEL_PROFILE_TRACE_H

#include "profile/record.h"

#include <stdio.h>

void begin_trace(FILE *file);

/* Call this before the rank's events, whose times are nanoseconds from the timeline's start. */
void trace_rank(FILE *file, int rank, const char *host);
void trace_events(FILE *file, int rank, const struct event *events, size_t count);

void end_trace(FILE *file);

#endif
