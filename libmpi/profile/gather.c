#include "profile/gather.h"

#include "profile/life.h"
#include "profile/trace.h"

#include <keel/core/settings.h>

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define EVENTS_PER_MESSAGE 4096

/* What a rank sends first. Its events follow. */
struct account {
    struct rank_times times;
    struct tally tally;
    struct names names;
    int64_t event_count;
    int64_t events_dropped;
};

struct output {
    FILE *file;
    char path[PATH_MAX];
};

/* These are too large for a stack. */
static struct account account;
static struct profile profile;
static struct event batch[EVENTS_PER_MESSAGE];

static void add_usage(struct usage *sum, struct usage part, double scale)
{
    sum->calls += part.calls;
    sum->time += (int64_t)((double)part.time * scale);
    sum->bytes += part.bytes;
}

static void add_counts(int64_t *sums, const int64_t *parts, int count)
{
    for (int index = 0; index < count; index++)
        sums[index] += parts[index];
}

/* Adds what means the same on every rank. Times are multiplied by `scale`. */
static void add_tally(struct tally *sum, const struct tally *part, double scale)
{
    for (int call = 0; call < CALL_COUNT; call++)
        add_usage(&sum->by_call[call], part->by_call[call], scale);
    add_counts(sum->message_sizes, part->message_sizes, SIZE_CLASSES);
    add_counts(sum->collective_sizes, part->collective_sizes, SIZE_CLASSES);
}

static void add_thread(struct recorder *recorder, double scale, int64_t start, int64_t offset)
{
    struct tally *sum = &account.tally;
    const struct tally *part = &recorder->tally;

    add_tally(sum, part, scale);
    for (int name = 0; name < NAME_LIMIT; name++)
        add_usage(&sum->by_name[name], part->by_name[name], scale);
    for (int kind = TRAFFIC_SENT; kind <= TRAFFIC_FETCHED; kind++)
        add_counts(sum->bytes_by_column[kind], part->bytes_by_column[kind], MAP_SIZE);
    account.times.in_mpi = MAX(account.times.in_mpi, (int64_t)((double)part->time * scale));

    for (size_t index = 0; index < recorder->event_count; index++) {
        struct event *event = &recorder->events[index];

        event->start = offset + (int64_t)((double)(event->start - start) * scale);
        event->time = (int64_t)((double)event->time * scale);
    }
    account.event_count += (int64_t)recorder->event_count;
    account.events_dropped += recorder->events_dropped;
}

static void draw_up_account(MPI_Comm comm, struct moment start, struct moment end)
{
    int64_t earliest;

    real.Allreduce(&start.date, &earliest, 1, MPI_INT64_T, MPI_MIN, comm);
    real.Get_processor_name(account.times.host, &(int){0});
    account.times.whole = end.nanoseconds - start.nanoseconds;
    account.names = place_names;

    double scale = (double)account.times.whole / (double)MAX(end.ticks - start.ticks, 1);
    for (struct recorder *recorder = recorders; recorder; recorder = recorder->next)
        add_thread(recorder, scale, start.ticks, start.date - earliest);
    account.times.in_mpi = MIN(account.times.in_mpi, account.times.whole);
}

/* Synchronous, so that rank 0 holds only one rank's at a time. */
static void send_account(MPI_Comm comm)
{
    real.Ssend(&account, sizeof account, MPI_BYTE, 0, 0, comm);

    for (struct recorder *recorder = recorders; recorder; recorder = recorder->next)
        for (size_t done = 0; done < recorder->event_count; done += EVENTS_PER_MESSAGE)
            real.Send(recorder->events + done,
                      (int)(MIN(recorder->event_count - done, EVENTS_PER_MESSAGE) * sizeof *batch),
                      MPI_BYTE, 0, 0, comm);
}

static void add_account(int rank)
{
    const struct tally *tally = &account.tally;
    int row = column_of_rank(rank, profile.size);

    profile.ranks[rank] = account.times;
    add_tally(&profile.sum, tally, 1);
    for (int name = 0; name < account.names.count; name++)
        add_usage(&profile.sum.by_name[index_of_name(&profile.names, account.names.texts[name])],
                  tally->by_name[name], 1);

    for (int column = 0; column < MAP_SIZE; column++) {
        profile.map[row][column] += tally->bytes_by_column[TRAFFIC_SENT][column];
        profile.map[column][row] += tally->bytes_by_column[TRAFFIC_FETCHED][column];
    }

    for (int call = 0; call < CALL_COUNT; call++) {
        struct spread *spread = &profile.spreads[call];
        int64_t time = tally->by_call[call].time;

        spread->least = rank == 0 ? time : MIN(spread->least, time);
        if (time > spread->most)
            *spread = (struct spread){spread->least, time, rank};
    }
}

/* Without a file, the events are only taken off the rank's hands. */
static void copy_events(FILE *trace, int rank, MPI_Comm comm)
{
    MPI_Status status;
    int bytes = 0;

    if (trace)
        trace_rank(trace, rank, account.times.host);
    for (struct recorder *own = recorders; own && rank == 0 && trace; own = own->next)
        trace_events(trace, rank, own->events, own->event_count);

    for (int64_t due = account.event_count; due > 0 && rank > 0;) {
        real.Recv(batch, sizeof batch, MPI_BYTE, rank, 0, comm, &status);
        real.Get_count(&status, MPI_BYTE, &bytes);
        due -= bytes / (int)sizeof *batch;
        if (trace)
            trace_events(trace, rank, batch, (size_t)bytes / sizeof *batch);
    }
}

static void complain(const struct output *output)
{
    fprintf(stderr, "keel: cannot write \"%s\" on %s: %s\n", output->path, profile.ranks[0].host,
            strerror(errno));
}

/* A spawned job has its parent's settings, so its process id goes before the name's ending. */
static void open_output(struct output *output, const char *setting)
{
    const char *path = keel_text_setting(setting);
    const char *ending = strrchr(basename(path), '.');
    int stem = (int)(ending ? (size_t)(ending - path) : strlen(path));

    if (whole_job.is_spawned)
        snprintf(output->path, PATH_MAX, "%.*s.%d%s", stem, path, (int)getpid(), path + stem);
    else
        snprintf(output->path, PATH_MAX, "%s", path);

    output->file = *path ? fopen(output->path, "we") : NULL;
    if (*path && !output->file)
        complain(output);
}

static void close_output(struct output *output, bool is_whole, const char *what)
{
    is_whole &= !ferror(output->file);
    if (fclose(output->file) != 0 || !is_whole)
        complain(output);
    else
        fprintf(stderr, "keel: wrote the %s to %s on %s\n", what, output->path,
                profile.ranks[0].host);
}

static void collect_accounts(MPI_Comm comm)
{
    struct output trace;
    int64_t dropped = 0;

    profile.ranks[0] = account.times;
    open_output(&trace, "profile.trace");
    if (trace.file)
        begin_trace(trace.file);

    for (int rank = 0; rank < profile.size; rank++) {
        if (rank > 0)
            real.Recv(&account, sizeof account, MPI_BYTE, rank, 0, comm, MPI_STATUS_IGNORE);
        add_account(rank);
        copy_events(trace.file, rank, comm);
        dropped += account.events_dropped;
    }
    if (!trace.file)
        return;

    end_trace(trace.file);
    close_output(&trace, true, "timeline");
    if (dropped > 0)
        fprintf(stderr, "keel: the timeline is full, and lacks the last %" PRId64 " calls\n",
                dropped);
}

static int costliest_first(const void *one, const void *other)
{
    int64_t first = profile.sum.by_call[*(const enum call *)one].time;
    int64_t second = profile.sum.by_call[*(const enum call *)other].time;

    return (first < second) - (first > second);
}

static void report(void)
{
    struct output page;

    for (int call = 0; call < CALL_COUNT; call++)
        if (profile.sum.by_call[call].calls > 0)
            profile.calls[profile.call_count++] = (enum call)call;
    qsort(profile.calls, (size_t)profile.call_count, sizeof *profile.calls, costliest_first);

    if (keel_number_setting("profile.summary"))
        print_summary(&profile);

    open_output(&page, "profile.page");
    if (page.file)
        close_output(&page, write_page(page.file, &profile), "profile");
}

void gather_profile(MPI_Comm comm, struct moment start, struct moment end)
{
    draw_up_account(comm, start, end);
    if (whole_job.rank > 0) {
        send_account(comm);
        return;
    }

    profile.program = program_invocation_short_name;
    profile.size = whole_job.size;
    profile.ranks = calloc((size_t)profile.size, sizeof *profile.ranks);
    if (!profile.ranks)
        real.Comm_call_errhandler(comm, MPI_ERR_NO_MEM);

    /* The program's own last lines come first. */
    fflush(stdout);
    collect_accounts(comm);
    report();
    free(profile.ranks);
}
