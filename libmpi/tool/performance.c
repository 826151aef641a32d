/* Performance variables. A level is read from the engine as it is. A counter or a timer is the
 * growth of one of the engine's totals while its handle is started. */
#include "engine/observation.h"
#include "procedures.h"
#include "tool/tool.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/queue.h>

/* Then come the bytes that each transport has sent. */
enum {
    POSTED,
    UNEXPECTED,
    ASLEEP,
    FIRST_TRANSPORT
};

struct gauge {
    struct tool_session *session;
    int handle;
    int index;
    bool is_started;
    uint64_t gathered;
    uint64_t total_at_start;
    LIST_ENTRY(gauge) entry;
};

struct tool_session {
    LIST_HEAD(, gauge) gauges;
};

static struct handles sessions;
static struct handles gauges;

bool performance_variables(int index, struct item *item)
{
    static const struct item own[] = {
        [POSTED] = {"engine.posted_receives", "Receives that wait for a message"},
        [UNEXPECTED] = {"engine.unexpected_messages", "Messages that wait for a receive"},
        [ASLEEP] = {"engine.time_asleep", "Seconds for which waiting threads have slept"},
    };

    if (index < FIRST_TRANSPORT) {
        *item = own[index];
        return true;
    }

    const char *transport = engine_transport_name(index - FIRST_TRANSPORT);
    if (transport) {
        snprintf(item->name, sizeof item->name, "transport.%s.bytes_sent", transport);
        item->description = "Bytes of the messages that have been sent through this transport";
    }
    return transport;
}

static int class_of(int index)
{
    if (index < ASLEEP)
        return MPI_T_PVAR_CLASS_LEVEL;
    return index == ASLEEP ? MPI_T_PVAR_CLASS_TIMER : MPI_T_PVAR_CLASS_AGGREGATE;
}

static bool is_level(const struct gauge *gauge)
{
    return class_of(gauge->index) == MPI_T_PVAR_CLASS_LEVEL;
}

static uint64_t sample(int index)
{
    if (index >= FIRST_TRANSPORT)
        return engine_bytes_sent(index - FIRST_TRANSPORT);
    if (index == ASLEEP)
        return engine_time_asleep;
    return index == POSTED ? engine_posted_receives() : engine_unexpected_messages();
}

static uint64_t value_of(const struct gauge *gauge)
{
    return gauge->gathered + (gauge->is_started ? sample(gauge->index) - gauge->total_at_start : 0);
}

static void set(struct gauge *gauge, uint64_t value, bool is_started)
{
    gauge->gathered = value;
    gauge->total_at_start = sample(gauge->index);
    gauge->is_started = is_started;
}

int mpi_t_pvar_get_num(int *num_pvar)
{
    return count_items(performance_variables, num_pvar);
}

int mpi_t_pvar_get_index(const char *name, int var_class, int *pvar_index)
{
    int index;
    int code = find_item(performance_variables, name, &index);

    if (code || class_of(index) != var_class)
        return MPI_T_ERR_INVALID_NAME;

    *pvar_index = index;
    return MPI_SUCCESS;
}

int mpi_t_pvar_get_info(int pvar_index, char *name, int *name_len, int *verbosity, int *var_class,
                        MPI_Datatype *datatype, MPI_T_enum *enumtype, char *desc, int *desc_len,
                        int *bind, int *readonly, int *continuous, int *atomic)
{
    bool level = class_of(pvar_index) == MPI_T_PVAR_CLASS_LEVEL;
    int code = describe_item(performance_variables, pvar_index, name, name_len, desc, desc_len);

    if (code)
        return code;

    GIVE(verbosity, MPI_T_VERBOSITY_USER_BASIC);
    GIVE(var_class, class_of(pvar_index));
    GIVE(datatype, pvar_index == ASLEEP ? MPI_DOUBLE : MPI_UNSIGNED_LONG_LONG);
    GIVE(enumtype, MPI_T_ENUM_NULL);
    GIVE(bind, MPI_T_BIND_NO_OBJECT);
    GIVE(readonly, level);
    GIVE(continuous, level);
    GIVE(atomic, !level);
    return MPI_SUCCESS;
}

int mpi_t_pvar_session_create(MPI_T_pvar_session *pe_session)
{
    struct tool_session *session = calloc(1, sizeof *session);

    *pe_session = session ? tool_handle(handles_add(&sessions, session)) : NULL;
    if (*pe_session)
        return MPI_SUCCESS;

    free(session);
    return MPI_T_ERR_OUT_OF_SESSIONS;
}

static void free_gauge(struct gauge *gauge)
{
    handles_remove(&gauges, gauge->handle);
    free(gauge);
}

int mpi_t_pvar_session_free(MPI_T_pvar_session *pe_session)
{
    struct tool_session *session = handles_find(&sessions, (uintptr_t)*pe_session);

    if (!session)
        return MPI_T_ERR_INVALID_SESSION;

    for (struct gauge *gauge = LIST_FIRST(&session->gauges), *next; gauge; gauge = next) {
        next = LIST_NEXT(gauge, entry);
        free_gauge(gauge);
    }
    handles_remove(&sessions, (int)(intptr_t)*pe_session);
    free(session);
    *pe_session = MPI_T_PVAR_SESSION_NULL;
    return MPI_SUCCESS;
}

int mpi_t_pvar_handle_alloc(MPI_T_pvar_session pe_session, int pvar_index, void *obj_handle,
                            MPI_T_pvar_handle *handle, int *count)
{
    struct tool_session *session = handles_find(&sessions, (uintptr_t)pe_session);
    int code = describe_item(performance_variables, pvar_index, NULL, NULL, NULL, NULL);

    (void)obj_handle;
    if (!session || code)
        return session ? code : MPI_T_ERR_INVALID_SESSION;

    struct gauge *gauge = malloc(sizeof *gauge);
    int number = gauge ? handles_add(&gauges, gauge) : 0;
    if (!number) {
        free(gauge);
        return MPI_T_ERR_OUT_OF_HANDLES;
    }

    *gauge = (struct gauge){session, number, .index = pvar_index};
    gauge->is_started = is_level(gauge);
    LIST_INSERT_HEAD(&session->gauges, gauge, entry);

    *handle = tool_handle(number);
    *count = 1;
    return MPI_SUCCESS;
}

static int find_gauge(MPI_T_pvar_session session, MPI_T_pvar_handle handle, struct gauge **gauge)
{
    const struct tool_session *found = handles_find(&sessions, (uintptr_t)session);

    *gauge = handles_find(&gauges, (uintptr_t)handle);
    if (!found)
        return MPI_T_ERR_INVALID_SESSION;
    return *gauge && (*gauge)->session == found ? MPI_SUCCESS : MPI_T_ERR_INVALID_HANDLE;
}

int mpi_t_pvar_handle_free(MPI_T_pvar_session pe_session, MPI_T_pvar_handle *handle)
{
    struct gauge *gauge;
    int code = find_gauge(pe_session, *handle, &gauge);

    if (!code) {
        LIST_REMOVE(gauge, entry);
        free_gauge(gauge);
        *handle = MPI_T_PVAR_HANDLE_NULL;
    }
    return code;
}

/* Changes one gauge, or all of a session's that can be changed. `refusal` is for a level. */
static int change(MPI_T_pvar_session session, MPI_T_pvar_handle handle,
                  void (*action)(struct gauge *gauge), int refusal)
{
    struct tool_session *all = handles_find(&sessions, (uintptr_t)session);
    struct gauge *gauge;

    if (all && handle == MPI_T_PVAR_ALL_HANDLES) {
        LIST_FOREACH (gauge, &all->gauges, entry) {
            if (!is_level(gauge))
                action(gauge);
        }
        return MPI_SUCCESS;
    }

    int code = find_gauge(session, handle, &gauge);
    if (code || is_level(gauge))
        return code ? code : refusal;

    action(gauge);
    return MPI_SUCCESS;
}

static void start(struct gauge *gauge)
{
    set(gauge, value_of(gauge), true);
}

static void stop(struct gauge *gauge)
{
    set(gauge, value_of(gauge), false);
}

static void reset(struct gauge *gauge)
{
    set(gauge, 0, gauge->is_started);
}

int mpi_t_pvar_start(MPI_T_pvar_session pe_session, MPI_T_pvar_handle handle)
{
    return change(pe_session, handle, start, MPI_T_ERR_PVAR_NO_STARTSTOP);
}

int mpi_t_pvar_stop(MPI_T_pvar_session pe_session, MPI_T_pvar_handle handle)
{
    return change(pe_session, handle, stop, MPI_T_ERR_PVAR_NO_STARTSTOP);
}

int mpi_t_pvar_reset(MPI_T_pvar_session pe_session, MPI_T_pvar_handle handle)
{
    return change(pe_session, handle, reset, MPI_T_ERR_PVAR_NO_WRITE);
}

int mpi_t_pvar_read(MPI_T_pvar_session pe_session, MPI_T_pvar_handle handle, void *buf)
{
    struct gauge *gauge;
    int code = find_gauge(pe_session, handle, &gauge);

    if (code || !buf)
        return code ? code : MPI_T_ERR_INVALID;

    if (gauge->index == ASLEEP)
        *(double *)buf = (double)value_of(gauge) * 1e-9;
    else
        *(unsigned long long *)buf = value_of(gauge);
    return MPI_SUCCESS;
}

int mpi_t_pvar_readreset(MPI_T_pvar_session pe_session, MPI_T_pvar_handle handle, void *buf)
{
    int code = mpi_t_pvar_read(pe_session, handle, buf);

    return code ? code : mpi_t_pvar_reset(pe_session, handle);
}

int mpi_t_pvar_write(MPI_T_pvar_session pe_session, MPI_T_pvar_handle handle, const void *buf)
{
    struct gauge *gauge;
    int code = find_gauge(pe_session, handle, &gauge);

    if (code || !buf)
        return code ? code : MPI_T_ERR_INVALID;
    if (is_level(gauge))
        return MPI_T_ERR_PVAR_NO_WRITE;

    set(gauge,
        gauge->index == ASLEEP ? (uint64_t)(*(const double *)buf * 1e9)
                               : *(const unsigned long long *)buf,
        gauge->is_started);
    return MPI_SUCCESS;
}
