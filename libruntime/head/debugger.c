#include "head/debugger.h"

#include "head/counter.h"
#include "head/roster.h"

#include <keel/core/plugins.h>

#include <unistd.h>

/* A debugger reads and writes these by name, behind the compiler's back. */
#define FOR_DEBUGGERS __attribute__((used, visibility("default")))

enum {
    MPIR_DEBUG_SPAWNED = 1,
    MPIR_DEBUG_ABORTING = 2,
};

FOR_DEBUGGERS MPIR_PROCDESC *volatile MPIR_proctable;
FOR_DEBUGGERS volatile int MPIR_proctable_size;
FOR_DEBUGGERS volatile int MPIR_being_debugged;
FOR_DEBUGGERS volatile int MPIR_debug_state;
FOR_DEBUGGERS const char *volatile MPIR_debug_abort_string;

/* That these exist says that mpiexec is no rank, and that ranks go on without being attached. */
FOR_DEBUGGERS int MPIR_i_am_starter;
FOR_DEBUGGERS int MPIR_partial_attach_ok;

FOR_DEBUGGERS void MPIR_Breakpoint(void);

static const struct keel_tool_server *server;
static bool is_holding;
static void (*release_ranks)(void); /* set while they wait for a tool */

__attribute__((noinline)) void MPIR_Breakpoint(void)
{
    __asm__ volatile("" ::: "memory");
}

static void stop_for_debugger(int state)
{
    MPIR_debug_state = state;
    if (MPIR_being_debugged)
        MPIR_Breakpoint();
}

void publish_roster(void)
{
    MPIR_proctable = roster.processes;
    MPIR_proctable_size = roster.started == roster.size ? roster.size : 0;
}

void announce_abort(const char *cause)
{
    MPIR_debug_abort_string = cause;
    stop_for_debugger(MPIR_DEBUG_ABORTING);
    MPIR_debug_abort_string = NULL;
}

void offer_ranks(void (*release)(void))
{
    stop_for_debugger(MPIR_DEBUG_SPAWNED);
    if (!is_holding) {
        release();
        return;
    }

    release_ranks = release;
    set_job_state("held");
    say("mpiexec",
        "the ranks are held in MPI_Init, until a PMIx tool that connects to process %d "
        "releases them",
        (int)getpid());
    server->announce_hold();
}

static void on_release(void)
{
    void (*release)(void) = release_ranks;

    is_holding = false;
    release_ranks = NULL;
    if (release) {
        set_job_state("running");
        release();
    }
}

static int count_ranks(void)
{
    return roster.size;
}

static struct keel_rank_process describe_rank(int rank)
{
    const MPIR_PROCDESC *process = &roster.processes[rank];

    return (struct keel_rank_process){process->host_name, process->executable_name, process->pid,
                                      rank_has_ended(rank)};
}

static const struct keel_tool_server *find_server(struct keel_error *error)
{
    const struct keel_candidate *candidates;
    size_t count;

    if (!keel_select_plugins("kvs", &candidates, &count, error))
        return NULL;

    keel_fail(error, "PMIx tools need the kvs plugin \"pmix\", which is not installed or is left "
                     "out by KEEL_KVS (see keel-info)");
    for (size_t index = 0; index < count; index++) {
        const struct keel_kvs *kvs = keel_load_plugin(&candidates[index], error);

        if (kvs && KEEL_HAS(kvs, tool_server))
            return kvs->tool_server;
    }
    return NULL;
}

static void on_tool_request(int descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    (void)context;
    server->progress();
}

bool open_to_tools(const struct launch *launch, struct keel_error *error)
{
    static const struct keel_tool_host host = {
        .size = sizeof host,
        .count_ranks = count_ranks,
        .describe_rank = describe_rank,
        .release = on_release,
    };

    if (launch->tools == TOOLS_UNWANTED)
        return true;

    const struct keel_tool_server *found = find_server(error);
    int descriptor = found ? found->open(&host, error) : -1;
    if (descriptor < 0)
        return false;

    server = found;
    is_holding = launch->tools == TOOLS_AWAITED;
    event_add(new_watch(descriptor, EV_READ, on_tool_request, NULL), NULL);
    return true;
}

void close_to_tools(void)
{
    if (server)
        server->close();
}
