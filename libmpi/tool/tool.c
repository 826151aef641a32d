#include "tool/tool.h"

#include "engine/lock.h"
#include "environment/instance.h"
#include "procedures.h"

#include <keel/core/settings.h>

#include <string.h>

static int users;

int check_tool_started(void)
{
    return users > 0 ? MPI_SUCCESS : MPI_T_ERR_NOT_INITIALIZED;
}

int tool_fail_and_unlock(int code)
{
    unlock();
    if (code >= MPI_T_ERR_CANNOT_INIT)
        return code;
    return code == MPI_ERR_NO_MEM ? MPI_T_ERR_MEMORY : MPI_T_ERR_INVALID;
}

int mpi_t_init_thread(int required, int *provided)
{
    if (!keel_core_start(NULL, &(struct keel_error){0}))
        return MPI_T_ERR_CANNOT_INIT;

    users++;
    *provided = thread_level_for(required);
    return MPI_SUCCESS;
}

int mpi_t_finalize(void)
{
    users--;
    return MPI_SUCCESS;
}

int count_items(catalogue *items, int *count)
{
    struct item item;

    for (*count = 0; items(*count, &item); ++*count)
        continue;
    return MPI_SUCCESS;
}

int find_item(catalogue *items, const char *name, int *index)
{
    struct item item;

    for (int candidate = 0; items(candidate, &item); candidate++) {
        if (strcmp(item.name, name) == 0) {
            *index = candidate;
            return MPI_SUCCESS;
        }
    }
    return MPI_T_ERR_INVALID_NAME;
}

/* With room, the length is that of what was written; without, that of the whole. Both count the
 * end. */
void give_text(const char *text, char *buffer, int *length)
{
    if (!length)
        return;

    if (buffer && *length > 0)
        snprintf(buffer, (size_t)*length, "%s", text);
    *length = (int)strlen(buffer && *length > 0 ? buffer : text) + 1;
}

int describe_item(catalogue *items, int index, char *name, int *name_length, char *description,
                  int *description_length)
{
    struct item item;

    if (index < 0 || !items(index, &item))
        return MPI_T_ERR_INVALID_INDEX;

    give_text(item.name, name, name_length);
    give_text(item.description, description, description_length);
    return MPI_SUCCESS;
}
