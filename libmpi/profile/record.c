#include "profile/record.h"

#include "profile/life.h"

#include <keel/os/ticks.h>

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

/* The standard ABI's predefined handles are below this. */
#define PREDEFINED_LIMIT 1024

struct recorder *_Atomic recorders;

static _Thread_local struct recorder *own __attribute__((tls_model("initial-exec")));
static atomic_bool is_recording;
static size_t most_events;
static pthread_key_t exit_key;

static void hand_back(void *recorder)
{
    ((struct recorder *)recorder)->is_taken = false;
    own = NULL;
}

void start_recording(size_t event_limit)
{
    most_events = event_limit;
    is_recording = pthread_key_create(&exit_key, hand_back) == 0;
}

void stop_recording(void)
{
    is_recording = false;
}

static struct recorder *add_recorder(void)
{
    static atomic_int count;
    struct recorder *recorder = calloc(1, sizeof *recorder);

    if (!recorder)
        return NULL;

    recorder->number = count++;
    recorder->is_taken = true;
    recorder->next = recorders;
    while (!atomic_compare_exchange_weak(&recorders, &recorder->next, recorder))
        continue;
    return recorder;
}

static __attribute__((noinline)) struct recorder *take_recorder(void)
{
    own = recorders;
    while (own && atomic_exchange(&own->is_taken, true))
        own = own->next;

    own = own ? own : add_recorder();
    pthread_setspecific(exit_key, own);
    return own;
}

struct recorder *own_recorder(void)
{
    if (!is_recording)
        return NULL;
    return own ? own : take_recorder();
}

struct visit begin_visit(enum call call, const struct place *place)
{
    struct recorder *recorder = own_recorder();

    if (recorder)
        recorder->depth++;
    return (struct visit){recorder, call, place ? place->name : NOWHERE, keel_os_ticks(), NULL};
}

static bool make_room_for_event(struct recorder *recorder)
{
    if (recorder->event_count < recorder->event_room)
        return true;

    size_t room = MIN(2 * recorder->event_room + 1024, most_events);
    struct event *larger =
        room > recorder->event_room ? reallocarray(recorder->events, room, sizeof *larger) : NULL;
    if (!larger)
        return false;

    recorder->events = larger;
    recorder->event_room = room;
    return true;
}

static __attribute__((noinline)) void add_event(struct visit *visit, int64_t time)
{
    struct recorder *recorder = visit->recorder;

    if (!make_room_for_event(recorder)) {
        recorder->events_dropped++;
        return;
    }

    visit->event = &recorder->events[recorder->event_count++];
    *visit->event = (struct event){
        .start = visit->start,
        .time = time,
        .peer = NOWHERE,
        .call = (int16_t)visit->call,
        .thread = (int16_t)recorder->number,
    };
}

static void add_call(struct usage *usage, int64_t time)
{
    usage->calls++;
    usage->time += time;
}

void end_visit(struct visit *visit)
{
    int64_t time = keel_os_ticks() - visit->start;
    struct recorder *recorder = visit->recorder;

    if (!recorder)
        return;

    add_call(&recorder->tally.by_call[visit->call], time);
    if (visit->name != NOWHERE)
        add_call(&recorder->tally.by_name[visit->name], time);
    if (--recorder->depth == 0)
        recorder->tally.time += time;
    if (most_events)
        add_event(visit, time);
}

int64_t bytes_of(MPI_Count count, MPI_Datatype datatype)
{
    static _Atomic MPI_Count known[PREDEFINED_LIMIT];
    bool is_predefined = (uintptr_t)datatype < PREDEFINED_LIMIT;
    MPI_Count size = is_predefined ? known[(uintptr_t)datatype] : 0;

    if (size == 0 && count > 0 && is_recording && exists(CLASS_DATATYPE, datatype)) {
        real.Type_size_c(datatype, &size);
        if (is_predefined)
            known[(uintptr_t)datatype] = size;
    }
    return (int64_t)((uint64_t)count * (uint64_t)size);
}

struct traffic message_to(struct place *place, int peer, int64_t bytes)
{
    if (!place || peer < 0)
        return (struct traffic){.kind = TRAFFIC_NONE};
    return (struct traffic){TRAFFIC_SENT, peer, column_of(place, peer), bytes};
}

struct traffic message_from(struct place *place, int peer, int64_t bytes)
{
    struct traffic traffic = message_to(place, peer, bytes);

    if (traffic.kind == TRAFFIC_SENT)
        traffic.kind = TRAFFIC_FETCHED;
    return traffic;
}

static int class_of(int64_t bytes)
{
    return bytes > 0 ? 64 - __builtin_clzll((uint64_t)bytes) : 0;
}

void add_traffic(const struct visit *visit, struct traffic traffic)
{
    if (!visit->recorder || traffic.kind == TRAFFIC_NONE)
        return;

    struct tally *tally = &visit->recorder->tally;
    bool is_message = traffic.kind <= TRAFFIC_FETCHED;

    tally->by_call[visit->call].bytes += traffic.bytes;
    if (visit->name != NOWHERE)
        tally->by_name[visit->name].bytes += traffic.bytes;
    if (is_message)
        tally->message_sizes[class_of(traffic.bytes)]++;
    if (is_message && traffic.column != NOWHERE)
        tally->bytes_by_column[traffic.kind][traffic.column] += traffic.bytes;
    if (traffic.kind == TRAFFIC_COLLECTIVE)
        tally->collective_sizes[class_of(traffic.bytes)]++;

    if (visit->event) {
        visit->event->bytes += traffic.bytes;
        visit->event->peer = is_message && visit->call != CALL_Startall ? traffic.peer : NOWHERE;
    }
}
