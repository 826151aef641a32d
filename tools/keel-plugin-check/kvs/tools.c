/* The check of a tool server. No tool connects, since only the server knows their protocol. */
#include "kvs/checks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_in_progress;

static int count_ranks(void)
{
    expect(is_in_progress, "it calls count_ranks outside progress");
    return 1;
}

static struct keel_rank_process describe_rank(int rank)
{
    expect(is_in_progress, "it calls describe_rank outside progress");
    expect(rank == 0, "it asks about rank %d of a job of one", rank);
    return (struct keel_rank_process){"localhost", own_path(), getpid(), false};
}

static void release(void)
{
    wrong("it releases the ranks, though no tool has asked for that");
}

static void call(void (*function)(void), const char *name)
{
    const char *outer = enter(name);

    function();
    leave(outer);
}

void check_tools(void)
{
    static const struct keel_tool_host host = {sizeof host, count_ranks, describe_rank, release};
    const struct keel_kvs *kvs = load_plugin();
    struct keel_error error = {""};

    if (!KEEL_HAS(kvs, tool_server))
        exit(STATUS_IRRELEVANT);

    doing("serving no tool");
    const char *outer = enter("open");
    int descriptor = kvs->tool_server->open(&host, &error);
    leave(outer);

    expect(descriptor >= 0, "open fails: %s", *error.text ? error.text : "it gives no reason");
    expect(fcntl(descriptor, F_GETFD) >= 0, "its descriptor, %d, is not open", descriptor);

    call(kvs->tool_server->announce_hold, "announce_hold");
    is_in_progress = true;
    call(kvs->tool_server->progress, "progress");
    is_in_progress = false;
    call(kvs->tool_server->close, "close");
}
