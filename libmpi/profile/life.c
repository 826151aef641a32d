#include "profile/life.h"

#include "profile/gather.h"
#include "profile/record.h"

#include <keel/core/paths.h>
#include <keel/core/settings.h>
#include <keel/os/ticks.h>

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Perfetto opens a file of this many events with ease. */
#define JOB_EVENT_LIMIT 4000000
#define LEAST_EVENT_LIMIT 1000

struct real real;
struct whole_job whole_job;

static const struct bridge *(*real_bridge)(void);
static atomic_flag has_started = ATOMIC_FLAG_INIT;
static atomic_int open_models;
static bool has_ended;
static pid_t own_process;
static struct moment start;
static struct moment end;

/* The loader has mapped libmpi_abi already, as this library needs it. */
__attribute__((constructor)) static void find_real_functions(void)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/libmpi_abi.so.1", keel_folder(KEEL_LIBDIR));
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        fprintf(stderr, "keel: the profiler cannot open MPI: %s\n", dlerror());
        _exit(EXIT_FAILURE);
    }

    for (size_t index = 0; real_names[index]; index++) {
        void *function = dlsym(library, real_names[index]);

        memcpy((char *)&real + index * sizeof function, &function, sizeof function);
    }

    void *bridge = dlsym(library, "keel_bridge");
    memcpy(&real_bridge, &bridge, sizeof bridge);
}

bool exists(enum handle_class of, const void *handle)
{
    return real_bridge()->exists(of, (native_handle)handle);
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static struct moment now(void)
{
    return (struct moment){keel_os_ticks(), read_clock(CLOCK_MONOTONIC),
                           read_clock(CLOCK_REALTIME)};
}

/* Asking for no threads leaves the deadlock report as keen as the program lets it be. */
static MPI_Session open_session(MPI_Group *everybody)
{
    MPI_Session session;
    MPI_Info info;

    real.Info_create(&info);
    real.Info_set(info, "thread_level", "MPI_THREAD_SINGLE");
    real.Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
    real.Info_free(&info);

    real.Group_from_session_pset(session, "mpi://WORLD", everybody);
    return session;
}

static void finish(void)
{
    MPI_Group everybody;
    MPI_Comm comm;

    has_ended = true;
    stop_recording();

    MPI_Session session = open_session(&everybody);
    real.Comm_create_from_group(everybody, "keel.profile", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL,
                                &comm);
    gather_profile(comm, start, end);

    real.Comm_free(&comm);
    real.Group_free(&everybody);
    real.Session_finalize(&session);
}

/* A rank that exits with MPI still open has failed, and the others may never come here. */
static void finish_at_exit(void)
{
    if (!has_ended && open_models == 0 && getpid() == own_process)
        finish();
}

void note_start(bool is_world)
{
    MPI_Comm parent = MPI_COMM_NULL;

    open_models++;
    if (is_world)
        real.Comm_get_parent(&parent);
    whole_job.is_spawned |= parent != MPI_COMM_NULL;
    if (atomic_flag_test_and_set(&has_started))
        return;

    MPI_Session session = open_session(&whole_job.group);
    real.Group_rank(whole_job.group, &whole_job.rank);
    real.Group_size(whole_job.group, &whole_job.size);
    real.Session_finalize(&session);

    own_process = getpid();
    atexit(finish_at_exit);

    size_t events = MAX(JOB_EVENT_LIMIT / (size_t)whole_job.size, LEAST_EVENT_LIMIT);
    start = now();
    start_recording(*keel_text_setting("profile.trace") ? events : 0);
}

void note_end(bool is_world)
{
    open_models--;
    forget_places();
    end = now();

    if (is_world && !has_ended)
        finish();
}
