#include <keel/runtime/job.h>

#include "common/arena_file.h"
#include "rank/arena.h"
#include "rank/foreign.h"
#include "rank/guest.h"
#include "rank/link.h"
#include "rank/values.h"

#include <keel/core/log.h>
#include <keel/core/settings.h>
#include <keel/os/cpus.h>

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LAST_WORDS_MICROSECONDS = 100000
};

static struct keel_job job;
static const int *node_of;
static int *local_rank_of;

/* NULL once the process is known to be alone. Before that, the daemon is worth a try. */
static const struct keel_exchange *_Atomic exchange = &daemon_exchange;
static bool has_joined;
static _Atomic bool is_active = true;

/* Under another launcher. */
static bool is_guest;
static struct seating seating = {.cpu = -1};

static void report_notice(const char *text)
{
    const struct keel_exchange *launcher = exchange;

    if (!launcher || !launcher->notice || !launcher->notice(text))
        fprintf(stderr, "keel: %s\n", text);
}

/* The child of a fork is no rank: its exit must go unnoticed, and the rank's must not. */
static void leave_in_child(void)
{
    exchange = NULL;
    disown_link();
    disown_arena();
}

static int count_allowed_cpus(void)
{
    struct keel_cpus allowed;
    int count = 0;

    keel_os_allowed_cpus(&allowed);
    for (int cpu = 0; cpu < allowed.end; cpu++)
        count += keel_has_cpu(&allowed, cpu);
    return count > 0 ? count : 1;
}

static bool become_singleton(struct keel_membership *membership, struct keel_error *error)
{
    static const int only_node = 0;

    if (getentropy(&membership->job, sizeof membership->job) != 0 ||
        getentropy(membership->secret, sizeof membership->secret) != 0)
        return keel_fail(error, "cannot get random bytes: %s", strerror(errno));

    membership->job_size = 1;
    membership->universe_size = count_allowed_cpus();
    membership->node_of = &only_node;
    membership->arena_file = create_arena_file(1, error);
    return membership->arena_file >= 0;
}

static bool become_guest(struct keel_membership *membership, struct keel_error *error)
{
    const struct keel_exchange *plugin = NULL;
    enum keel_result result = join_as_guest(membership, &plugin, &seating, error);

    exchange = plugin;
    is_guest = plugin;
    if (is_guest)
        hide_foreign_launcher();
    return result == KEEL_RETRY ? refuse_foreign_launcher(error) : result == KEEL_DONE;
}

static bool find_membership(struct keel_membership *membership, struct keel_error *error)
{
    enum keel_result result = daemon_exchange.join(membership, take_fetched_value, error);

    if (result != KEEL_RETRY)
        return result == KEEL_DONE;

    exchange = NULL;
    return has_foreign_launcher() ? become_guest(membership, error)
                                  : become_singleton(membership, error);
}

/* Gives the number of ranks on this node, or 0 for lack of memory. */
static int count_by_node(void)
{
    int *counts = calloc((size_t)job.size, sizeof *counts);
    int local_size = 0;

    local_rank_of = calloc((size_t)job.size, sizeof *local_rank_of);
    if (counts && local_rank_of) {
        for (int rank = 0; rank < job.size; rank++) {
            local_rank_of[rank] = counts[node_of[rank]]++;
            job.node_count += local_rank_of[rank] == 0;
        }
        local_size = counts[node_of[job.rank]];
    }
    free(counts);
    return local_size;
}

static bool take_place(const struct keel_membership *membership, struct keel_error *error)
{
    char who[32];

    job = (struct keel_job){
        .id = membership->job,
        .rank = membership->rank,
        .size = membership->job_size,
        .application = membership->application,
        .universe_size = membership->universe_size,
    };
    memcpy(job.secret, membership->secret, sizeof job.secret);
    node_of = membership->node_of;

    snprintf(who, sizeof who, "rank %d", job.rank);
    keel_log_identify(who);

    int local_size = count_by_node();
    if (local_size == 0 || pthread_atfork(NULL, NULL, leave_in_child) != 0)
        return keel_fail(error, "out of memory");

    job.arena = attach_arena(membership->arena_file, local_rank_of[job.rank], local_size, error);
    if (job.arena)
        job.vitals = keel_arena_at(job.arena, arena_vitals_offset(job.arena->local_rank));
    return job.arena;
}

const struct keel_job *keel_job_join(struct keel_error *error)
{
    static bool has_tried;
    static struct keel_error failure;
    struct keel_membership membership = {.size = sizeof membership, .arena_file = -1};

    if (!has_tried) {
        has_tried = true;
        keel_set_reporter(report_notice);
        has_joined = find_membership(&membership, &failure) && take_place(&membership, &failure) &&
                     keel_core_start(NULL, &failure) && open_values(&job, exchange, &failure);
    }

    if (has_joined)
        return &job;
    *error = failure;
    return NULL;
}

int keel_job_node_of(int rank)
{
    return node_of[rank];
}

int keel_job_local_rank_of(int rank)
{
    return local_rank_of[rank];
}

bool keel_job_fence(struct keel_error *error)
{
    if (exchange && !exchange->fence(error))
        return false;

    if (seating.cpu >= 0)
        keel_os_move_to_cpu(seating.cpu);
    seating.cpu = -1;

    job.crowding = is_guest ? seating.crowding : link_crowding();
    forget_missing_values();
    return true;
}

int keel_job_descriptor(void)
{
    return has_joined && exchange ? exchange->descriptor() : -1;
}

void keel_job_progress(void)
{
    if (has_joined && exchange)
        exchange->progress();
}

void keel_job_set_active(bool active)
{
    is_active = active;
    if (has_joined && exchange && exchange->set_active)
        exchange->set_active(active);
}

/* A destructor runs after the program's own exit handlers, in which it may call MPI_Finalize. */
__attribute__((destructor)) static void leave_job(void)
{
    const struct keel_exchange *launcher = exchange;
    char text[80];

    if (!has_joined || !launcher)
        return;

    if (is_active && !launcher->set_active) {
        snprintf(text, sizeof text, "rank %d exited without calling MPI_Finalize", job.rank);
        keel_job_abort(EXIT_FAILURE, text);
    }
    if (!is_active && KEEL_HAS(launcher, leave))
        launcher->leave();
}

/* Flushing every stream takes stdin's lock too, which a thread that waits for input holds. */
static void flush_streams(void)
{
    fflush(stdout);
    fflush(stderr);

    if (ftrylockfile(stdin) == 0) {
        fflush(NULL);
        funlockfile(stdin);
    }
}

/* The launcher may kill the job before it has read the pipe that holds the message. */
static _Noreturn void abort_as_guest(const struct keel_exchange *launcher, int status,
                                     const char *message)
{
    if (*message)
        dprintf(STDERR_FILENO, "keel: %s\n", message);
    usleep(LAST_WORDS_MICROSECONDS);

    launcher->abort(status, message);
    _exit(status);
}

void keel_job_abort(int status, const char *message)
{
    const struct keel_exchange *launcher = exchange;

    /* Only eight bits reach the shell, and a failure must not turn into success on the way. */
    status = status != 0 && (status & 0xff) == 0 ? EXIT_FAILURE : status & 0xff;
    message = message ? message : "";
    flush_streams();

    if (launcher && !launcher->notice)
        abort_as_guest(launcher, status, message);
    if (launcher && launcher->abort(status, message))
        _exit(status);

    /* That launcher may kill all ranks when one fails, so give the speaker time to be heard. */
    if (is_silent_foreign_rank())
        sleep(1);
    else if (*message)
        dprintf(STDERR_FILENO, "keel: %s\n", message);
    _exit(status);
}
