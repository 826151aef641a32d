#include "dynamic/port.h"

#include "base/clock.h"
#include "dynamic/desk.h"
#include "dynamic/port_name.h"
#include "engine/blocked.h"
#include "engine/progress.h"
#include "engine/sleep.h"
#include "environment/instance.h"
#include "error/error.h"
#include "info/info.h"
#include "procedures.h"

#include <keel/core/settings.h>

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define LONGEST_TIMEOUT 1e9

struct caller {
    struct asker asker;
    TAILQ_ENTRY(caller) entry;
};

struct port {
    struct index_entry entry;
    TAILQ_HEAD(, caller) callers; /* oldest first */
};

struct vigil {
    uint64_t tag;
    const bool *is_futile;
};

static struct index ports = EMPTY_INDEX(ports);

static struct port *port_tagged(uint64_t tag)
{
    return (struct port *)index_first(&ports, (struct envelope){tag, 0, 0});
}

static int find_own_port(const char *name, uint64_t *tag)
{
    struct port_address address;
    int code = port_name_read(name, &address);

    *tag = address.tag;
    if (!code && !port_tagged(*tag))
        return fail(MPI_ERR_PORT, "the port is closed, or another process opened it");
    return code;
}

static struct asker dismiss(struct port *port, struct caller *caller)
{
    struct asker asker = caller->asker;

    TAILQ_REMOVE(&port->callers, caller, entry);
    free(caller);
    return asker;
}

static void enqueue(struct port *port, struct asker asker)
{
    struct caller *caller = port ? malloc(sizeof *caller) : NULL;

    if (!caller) {
        desk_refuse(asker, MPI_ERR_PORT,
                    port ? "the port's process is out of memory" : "the port is closed");
        return;
    }

    caller->asker = asker;
    TAILQ_INSERT_TAIL(&port->callers, caller, entry);
    sleepers_stir();
}

static void withdraw(struct port *port, struct asker asker)
{
    struct caller *caller;

    TAILQ_FOREACH (caller, &port->callers, entry)
        if (caller->asker.process == asker.process && caller->asker.serial == asker.serial)
            break;

    if (caller)
        desk_refuse(dismiss(port, caller), MPI_ERR_PORT,
                    "the port is open, but MPI_Comm_accept was not called in time; the info key "
                    "\"timeout\" or the setting port.timeout gives it longer");
}

void port_hear(struct asker asker, const struct letter *letter)
{
    struct port *port = port_tagged(letter->port_tag);

    if (letter->question == ASK_TO_CONNECT)
        enqueue(port, asker);
    else if (port)
        withdraw(port, asker);
}

int mpi_open_port(struct info *info, char *port_name)
{
    struct port_address address;
    int code = check_instance();

    (void)info;
    if (code)
        return code;
    if (getentropy(&address.tag, sizeof address.tag) != 0)
        return fail(MPI_ERR_OTHER, "cannot get random bytes: %s", strerror(errno));

    /* Without a network the port still serves this job, and a caller from outside hears why not. */
    card_of_self(&address.card);
    code = port_name_write(&address, port_name);
    if (code)
        return code;

    struct port *port = malloc(sizeof *port);
    if (!port)
        return fail_no_memory();

    TAILQ_INIT(&port->callers);
    index_append(&ports, &port->entry, (struct envelope){address.tag, 0, 0});
    return MPI_SUCCESS;
}

int mpi_close_port(const char *port_name)
{
    uint64_t tag;
    int code = check_instance();

    if (code || (code = find_own_port(port_name, &tag)))
        return code;

    struct port *port = port_tagged(tag);
    index_remove(&ports, &port->entry);

    for (struct caller *caller = TAILQ_FIRST(&port->callers), *next; caller; caller = next) {
        next = TAILQ_NEXT(caller, entry);
        desk_refuse(dismiss(port, caller), MPI_ERR_PORT, "the port is closed");
    }
    free(port);
    sleepers_stir();
    return MPI_SUCCESS;
}

static bool is_vigil_over(void *argument)
{
    const struct vigil *vigil = argument;
    const struct port *port = port_tagged(vigil->tag);

    return *vigil->is_futile || !port || !TAILQ_EMPTY(&port->callers);
}

static struct rendezvous rendezvous_with(int process, uint64_t context)
{
    return (struct rendezvous){process, {context + TRAFFIC_CREATION, 0}};
}

int port_await_caller(const char *name, const bool *is_futile, struct rendezvous *rendezvous)
{
    struct vigil vigil = {.is_futile = is_futile};
    struct asker asker;
    int code = find_own_port(name, &vigil.tag);

    if (code)
        return code;

    do {
        while (!is_vigil_over(&vigil))
            engine_wait_for_outside(is_vigil_over, &vigil);

        struct port *port = port_tagged(vigil.tag);
        if (!port || *is_futile)
            return fail(MPI_ERR_PORT, "the port was closed before anybody connected");
        asker = dismiss(port, TAILQ_FIRST(&port->callers));
    } while (process_loss(asker.process));

    struct answer answer = {.context = context_draw()};
    *rendezvous = rendezvous_with(asker.process, answer.context);
    desk_answer(asker, &answer);
    return MPI_SUCCESS;
}

int mpi_comm_accept(const char *port_name, struct info *info, int root, struct comm *comm,
                    struct comm **newcomm)
{
    struct rendezvous rendezvous = {0};
    int code = check_intra("comm", comm);

    (void)info;
    if (code)
        return code;
    if (comm->rank == root)
        code = port_await_caller(port_name, &(bool){false}, &rendezvous);
    return intercomm_meet(comm, root, rendezvous, code, newcomm);
}

int64_t port_patience(void)
{
    return keel_number_setting("port.timeout");
}

static int read_timeout(const struct info *info, int64_t *patience)
{
    const char *text = info_get(info, "timeout");
    char *end;

    *patience = port_patience();
    if (!text)
        return MPI_SUCCESS;

    double seconds = strtod(text, &end);
    if (end == text || *end || !(seconds >= 0 && seconds <= LONGEST_TIMEOUT))
        return fail(MPI_ERR_INFO_VALUE, "timeout is \"%s\", which is no number of seconds", text);

    *patience = (int64_t)(seconds * SECOND);
    return MPI_SUCCESS;
}

static int call_port(const char *name, const struct info *info, struct rendezvous *rendezvous)
{
    struct port_address address;
    struct answer answer = {0};
    int64_t patience;
    int process;
    int code = port_name_read(name, &address);

    if (code || (code = read_timeout(info, &patience)))
        return code;
    if (card_admit(&address.card, &process))
        return MPI_ERR_PORT;

    struct letter letter = {ASK_TO_CONNECT, .port_tag = address.tag};
    code = desk_ask(process, &letter, patience, MPI_ERR_PORT, &answer);
    *rendezvous = rendezvous_with(process, answer.context);
    return code;
}

int mpi_comm_connect(const char *port_name, struct info *info, int root, struct comm *comm,
                     struct comm **newcomm)
{
    struct rendezvous rendezvous = {0};
    int code = check_intra("comm", comm);

    if (code)
        return code;
    if (comm->rank == root)
        code = call_port(port_name, info, &rendezvous);
    return intercomm_meet(comm, root, rendezvous, code, newcomm);
}
