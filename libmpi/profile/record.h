/* Counting calls, as they are made. No thread waits for another here. */
#ifndef KEEL_PROFILE_RECORD_H
#define KEEL_PROFILE_RECORD_H

#include "profile/places.h"

#include <stdatomic.h>
#include <stddef.h>

/* One call, for the timeline. */
struct event {
    int64_t start;
    int64_t time;
    int64_t bytes;
    int32_t peer; /* a rank in the call's communicator, or NOWHERE */
    int16_t call;
    int16_t thread;
};

/* A thread's counts. When it ends, the next new thread takes them over. */
struct recorder {
    struct tally tally;
    struct place places[PLACES_KEPT];
    int depth;
    int number;

    struct event *events;
    size_t event_count;
    size_t event_room;
    int64_t events_dropped;

    atomic_bool is_taken;
    struct recorder *next;
};

extern struct recorder *_Atomic recorders;

/* Turns counting on or off. A thread's timeline holds at most so many events, which may be 0. */
void start_recording(size_t event_limit);
void stop_recording(void);

/* NULL while nothing is counted, or for lack of memory. */
struct recorder *own_recorder(void);

/* A call in progress. */
struct visit {
    struct recorder *recorder;
    enum call call;
    int name;
    int64_t start;
    struct event *event;
};

struct visit begin_visit(enum call call, const struct place *place);
void end_visit(struct visit *visit);

/* What a call moves, if it succeeds. */
struct traffic {
    enum traffic_kind kind;
    int peer;
    int column;
    int64_t bytes;
};

int64_t bytes_of(MPI_Count count, MPI_Datatype datatype);
struct traffic message_to(struct place *place, int peer, int64_t bytes);
struct traffic message_from(struct place *place, int peer, int64_t bytes);

/* After end_visit. */
void add_traffic(const struct visit *visit, struct traffic traffic);

#endif
