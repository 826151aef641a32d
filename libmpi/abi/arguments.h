/* Turns the arguments of another MPI's C interface into native ones, and back. A null pointer stays
 * one, for Keel to complain of. */
#ifndef KEEL_ABI_ARGUMENTS_H
#define KEEL_ABI_ARGUMENTS_H

#include "binding/binding.h"
#include "binding/scratch.h"

/* Marks a result that the call has not stored. */
#define UNSET INT_MIN

/* Fills a table of functions. `names` follow one another, and an empty one ends them. */
void native_find(const char *names, void *table);

/* In both interfaces, datatypes, info objects and requests have handles of one C type. */
static inline native_handle *import_handles(struct scratch *scratch, enum handle_class of,
                                            const MPI_Request *handles, int64_t count)
{
    native_handle *natives = handles ? scratch_take(scratch, count, sizeof *natives) : NULL;

    for (int64_t i = 0; natives && i < count; i++)
        natives[i] = import_handle(of, (intptr_t)handles[i]);
    return natives;
}

/* Completion changes a request only to the null one. */
static inline void export_completions(MPI_Request *requests, int64_t count,
                                      const native_handle *natives)
{
    for (int64_t i = 0; i < count; i++)
        if (natives[i] == NATIVE_REQUEST_NULL)
            requests[i] = MPI_REQUEST_NULL;
}

native_handle *datatypes_to_fill(struct scratch *scratch, const MPI_Datatype *types, int64_t count);
void export_datatypes(MPI_Datatype *types, int64_t count, const native_handle *natives);

static inline bool is_ignored(const MPI_Status *status)
{
    return (uintptr_t)status <= (uintptr_t)MPI_STATUS_IGNORE;
}

static inline struct native_status *status_to_fill(const MPI_Status *status,
                                                   struct native_status *room)
{
    room->source = room->error = UNSET;
    return is_ignored(status) ? NULL : room;
}

static inline struct native_status *statuses_to_fill(struct scratch *scratch,
                                                     const MPI_Status *statuses, int count)
{
    struct native_status *natives =
        is_ignored(statuses) ? NULL : scratch_take(scratch, count, sizeof *natives);

    for (int i = 0; natives && i < count; i++)
        status_to_fill(statuses, &natives[i]);
    return natives;
}

struct native_status *status_to_change(const MPI_Status *status, struct native_status *room);
struct native_status *status_to_read(const MPI_Status *status, struct native_status *room);

/* Changes only what the call has stored. The test for a plain rank spares export_rank its own. */
static inline void export_statuses(MPI_Status *statuses, int count,
                                   const struct native_status *natives)
{
    for (int i = 0; natives && i < count; i++) {
        if (likely(natives[i].source >= 0) || natives[i].source != UNSET)
            export_status(&statuses[i], &natives[i]);
        if (unlikely(natives[i].error != UNSET))
            statuses[i].MPI_ERROR = export_error(natives[i].error);
    }
}

typedef int64_t translator(int64_t value);

const int *import_numbers(struct scratch *scratch, const int *numbers, int count,
                          translator *import);
void export_numbers(int *numbers, int count, translator *export);

/* Cuts the string short if it must, and gives its length. */
int export_string(char *to, size_t room, const char *native);

/* Gives a native error class, which has been raised. */
int export_port(const char *function, char *to, const char *native);

/* These change a result in its place. */
void export_attribute(int key, void *place);
void export_contents(MPI_Datatype type, int *integers);
void export_detached(void *place);
void export_spawn_errors(int *codes);

#endif
