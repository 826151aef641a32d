/* Events. They happen where no callback may run, so each registration queues them with their times,
 * and a task hands them over when a thread of the user's next waits or tests. */
#include "base/clock.h"
#include "engine/lock.h"
#include "engine/observation.h"
#include "engine/progress.h"
#include "info/info.h"
#include "procedures.h"
#include "tool/tool.h"

#include <stdlib.h>

#define QUEUE_LENGTH 256
#define SAFETY_LEVELS 4

/* An event has the first few of these elements. */
struct instance {
    struct elements {
        MPI_Count amount;
        int source;
        int tag;
    } elements;
    int element_count;
    int64_t time;
};

static const struct {
    MPI_Datatype type;
    size_t offset;
    size_t size;
} elements[] = {
    {MPI_COUNT, offsetof(struct elements, amount), sizeof(MPI_Count)},
    {MPI_INT, offsetof(struct elements, source), sizeof(int)},
    {MPI_INT, offsetof(struct elements, tag), sizeof(int)},
};

static const struct {
    struct item item;
    int element_count;
} kinds[HAPPENINGS] = {
    [UNEXPECTED_MESSAGE] = {{"engine.unexpected_message",
                             "A message has come before its receive: its bytes, source and tag"},
                            3},
    [WAKING] = {{"engine.waking", "A waiting thread has woken: the nanoseconds that it slept"}, 1},
};

static const MPI_T_cb_safety safeties[SAFETY_LEVELS] = {
    MPI_T_CB_REQUIRE_NONE, MPI_T_CB_REQUIRE_MPI_RESTRICTED, MPI_T_CB_REQUIRE_THREAD_SAFE,
    MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE};

struct registration {
    int handle;
    int kind;
    struct callback {
        MPI_T_event_cb_function *function;
        void *user_data;
    } callbacks[SAFETY_LEVELS];
    MPI_T_event_dropped_cb_function *on_drop;

    /* Once the user has freed it, whoever is running its callbacks ends it. */
    bool is_freed;
    MPI_T_event_free_cb_function *on_free;
    void *free_data;

    bool is_scheduled;
    bool is_calling;
    struct task task;

    MPI_Count dropped;
    size_t first;
    size_t count;
    struct instance queue[QUEUE_LENGTH];
    LIST_ENTRY(registration) entry;
};

static struct handles handles;
static LIST_HEAD(, registration) registrations;

bool events(int index, struct item *item)
{
    if (index < HAPPENINGS)
        *item = kinds[index].item;
    return index < HAPPENINGS;
}

/* Callbacks run one at a time and outside the lock, so the least demanding one will do. */
static struct callback callback_of(const struct registration *registration)
{
    for (int level = 0; level < SAFETY_LEVELS; level++)
        if (registration->callbacks[level].function)
            return registration->callbacks[level];
    return (struct callback){0};
}

static void hand_over_one(struct registration *registration)
{
    struct instance instance = registration->queue[registration->first++ % QUEUE_LENGTH];
    struct callback callback = callback_of(registration);
    MPI_T_event_dropped_cb_function *on_drop = registration->on_drop;
    MPI_T_event_registration handle = tool_handle(registration->handle);
    MPI_Count dropped = --registration->count == 0 ? registration->dropped : 0;

    registration->dropped -= dropped;
    unlock();
    if (callback.function)
        callback.function((MPI_T_event_instance)&instance, handle, MPI_T_CB_REQUIRE_NONE,
                          callback.user_data);
    if (dropped && on_drop)
        on_drop(dropped, handle, 0, MPI_T_CB_REQUIRE_NONE, callback.user_data);
    lock();
}

static void hand_over(struct registration *registration)
{
    registration->is_calling = true;
    while (registration->count > 0)
        hand_over_one(registration);

    MPI_T_event_free_cb_function *on_free = registration->on_free;
    registration->on_free = NULL;
    if (on_free) {
        unlock();
        on_free(tool_handle(registration->handle), MPI_T_CB_REQUIRE_NONE, registration->free_data);
        lock();
    }

    registration->is_calling = false;
    if (registration->is_freed && !registration->is_scheduled)
        free(registration);
}

static enum task_state step(struct task *task)
{
    struct registration *registration = container_of(task, struct registration, task);

    registration->is_scheduled = false;
    if (!registration->is_calling)
        hand_over(registration);
    return TASK_OVER;
}

static void enqueue(struct registration *registration, const struct happening *happening)
{
    if (registration->count == QUEUE_LENGTH) {
        registration->dropped++;
        return;
    }

    registration->queue[(registration->first + registration->count++) % QUEUE_LENGTH] =
        (struct instance){
            {(MPI_Count)happening->amount, happening->envelope.source, happening->envelope.tag},
            kinds[happening->kind].element_count,
            clock_now(),
        };
    if (!registration->is_scheduled && !registration->is_calling) {
        registration->is_scheduled = true;
        task_start(&registration->task);
    }
}

static void observe(const struct happening *happening)
{
    struct registration *registration;

    LIST_FOREACH (registration, &registrations, entry) {
        if (registration->kind == (int)happening->kind && callback_of(registration).function)
            enqueue(registration, happening);
    }
}

int mpi_t_source_get_num(int *num_sources)
{
    *num_sources = 1;
    return MPI_SUCCESS;
}

int mpi_t_source_get_info(int source_index, char *name, int *name_len, char *desc, int *desc_len,
                          MPI_T_source_order *ordering, MPI_Count *ticks_per_second,
                          MPI_Count *max_ticks, struct info **info)
{
    if (source_index != 0)
        return MPI_T_ERR_INVALID_INDEX;

    give_text("engine", name, name_len);
    give_text("The engine, on the clock of MPI_Wtime", desc, desc_len);
    GIVE(ordering, MPI_T_SOURCE_UNORDERED);
    GIVE(ticks_per_second, SECOND);
    GIVE(max_ticks, INT64_MAX);
    return mpi_info_create(info);
}

int mpi_t_source_get_timestamp(int source_index, MPI_Count *timestamp)
{
    *timestamp = clock_now();
    return source_index == 0 ? MPI_SUCCESS : MPI_T_ERR_INVALID_INDEX;
}

int mpi_t_event_get_num(int *num_events)
{
    return count_items(events, num_events);
}

int mpi_t_event_get_index(const char *name, int *event_index)
{
    return find_item(events, name, event_index);
}

int mpi_t_event_get_info(int event_index, char *name, int *name_len, int *verbosity,
                         MPI_Datatype array_of_datatypes[], MPI_Aint array_of_displacements[],
                         int *num_elements, MPI_T_enum *enumtype, struct info **info, char *desc,
                         int *desc_len, int *bind)
{
    int code = describe_item(events, event_index, name, name_len, desc, desc_len);

    if (code)
        return code;

    int count = kinds[event_index].element_count;
    for (int i = 0; num_elements && i < *num_elements && i < count; i++) {
        if (array_of_datatypes)
            array_of_datatypes[i] = elements[i].type;
        if (array_of_displacements)
            array_of_displacements[i] = (MPI_Aint)elements[i].offset;
    }

    GIVE(num_elements, count);
    GIVE(verbosity, MPI_T_VERBOSITY_USER_DETAIL);
    GIVE(enumtype, MPI_T_ENUM_NULL);
    GIVE(bind, MPI_T_BIND_NO_OBJECT);
    return mpi_info_create(info);
}

int mpi_t_event_handle_alloc(int event_index, void *obj_handle, struct info *info,
                             MPI_T_event_registration *event_registration)
{
    (void)obj_handle, (void)info;
    if (event_index < 0 || event_index >= HAPPENINGS)
        return MPI_T_ERR_INVALID_INDEX;

    struct registration *registration = calloc(1, sizeof *registration);
    if (!registration || !(registration->handle = handles_add(&handles, registration))) {
        free(registration);
        return MPI_T_ERR_OUT_OF_HANDLES;
    }

    registration->kind = event_index;
    registration->task.step = step;
    LIST_INSERT_HEAD(&registrations, registration, entry);
    engine_observer = observe;

    *event_registration = tool_handle(registration->handle);
    return MPI_SUCCESS;
}

static struct registration *registration_of(MPI_T_event_registration handle)
{
    return handles_find(&handles, (uintptr_t)handle);
}

int mpi_t_event_handle_free(MPI_T_event_registration event_registration, void *user_data,
                            MPI_T_event_free_cb_function *free_cb_function)
{
    struct registration *registration = registration_of(event_registration);

    if (!registration)
        return MPI_T_ERR_INVALID_HANDLE;

    handles_remove(&handles, registration->handle);
    LIST_REMOVE(registration, entry);
    if (LIST_EMPTY(&registrations))
        engine_observer = NULL;

    registration->is_freed = true;
    registration->on_free = free_cb_function;
    registration->free_data = user_data;
    if (!registration->is_calling)
        hand_over(registration);
    return MPI_SUCCESS;
}

static int find_callback(MPI_T_event_registration handle, MPI_T_cb_safety safety,
                         struct callback **callback)
{
    if (!registration_of(handle))
        return MPI_T_ERR_INVALID_HANDLE;

    for (int level = 0; level < SAFETY_LEVELS; level++) {
        if (safeties[level] == safety) {
            *callback = &registration_of(handle)->callbacks[level];
            return MPI_SUCCESS;
        }
    }
    return MPI_T_ERR_INVALID;
}

int mpi_t_event_register_callback(MPI_T_event_registration event_registration,
                                  MPI_T_cb_safety cb_safety, struct info *info, void *user_data,
                                  MPI_T_event_cb_function *event_cb_function)
{
    struct callback *callback;
    int code = find_callback(event_registration, cb_safety, &callback);

    (void)info;
    if (!code)
        *callback = (struct callback){event_cb_function, user_data};
    return code;
}

/* There are no hints for events, so setting ignores them, and getting gives none. */
int mpi_t_event_callback_set_info(MPI_T_event_registration event_registration,
                                  MPI_T_cb_safety cb_safety, struct info *info)
{
    (void)info;
    return find_callback(event_registration, cb_safety, &(struct callback *){NULL});
}

int mpi_t_event_callback_get_info(MPI_T_event_registration event_registration,
                                  MPI_T_cb_safety cb_safety, struct info **info_used)
{
    int code = mpi_t_event_callback_set_info(event_registration, cb_safety, NULL);

    return code ? code : mpi_info_create(info_used);
}

int mpi_t_event_handle_set_info(MPI_T_event_registration event_registration, struct info *info)
{
    return mpi_t_event_callback_set_info(event_registration, MPI_T_CB_REQUIRE_NONE, info);
}

int mpi_t_event_handle_get_info(MPI_T_event_registration event_registration,
                                struct info **info_used)
{
    return mpi_t_event_callback_get_info(event_registration, MPI_T_CB_REQUIRE_NONE, info_used);
}

int mpi_t_event_set_dropped_handler(MPI_T_event_registration event_registration,
                                    MPI_T_event_dropped_cb_function *dropped_cb_function)
{
    struct registration *registration = registration_of(event_registration);

    if (registration)
        registration->on_drop = dropped_cb_function;
    return registration ? MPI_SUCCESS : MPI_T_ERR_INVALID_HANDLE;
}

int mpi_t_event_read(MPI_T_event_instance event_instance, int element_index, void *buffer)
{
    const struct instance *instance = (const struct instance *)event_instance;

    if (!instance || !buffer)
        return instance ? MPI_T_ERR_INVALID : MPI_T_ERR_INVALID_HANDLE;
    if (element_index < 0 || element_index >= instance->element_count)
        return MPI_T_ERR_INVALID_INDEX;

    memcpy(buffer, (const char *)&instance->elements + elements[element_index].offset,
           elements[element_index].size);
    return MPI_SUCCESS;
}

int mpi_t_event_copy(MPI_T_event_instance event_instance, void *buffer)
{
    int code = mpi_t_event_read(event_instance, 0, buffer);

    for (int i = 1; !code && i < ((const struct instance *)event_instance)->element_count; i++)
        code = mpi_t_event_read(event_instance, i, (char *)buffer + elements[i].offset);
    return code;
}

int mpi_t_event_get_timestamp(MPI_T_event_instance event_instance, MPI_Count *event_timestamp)
{
    if (event_instance)
        *event_timestamp = ((const struct instance *)event_instance)->time;
    return event_instance ? MPI_SUCCESS : MPI_T_ERR_INVALID_HANDLE;
}

int mpi_t_event_get_source(MPI_T_event_instance event_instance, int *source_index)
{
    *source_index = 0;
    return event_instance ? MPI_SUCCESS : MPI_T_ERR_INVALID_HANDLE;
}
