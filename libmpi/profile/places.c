#include "profile/places.h"

#include "profile/life.h"
#include "profile/record.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct names place_names;

static pthread_mutex_t names_mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint epoch = 1;

int index_of_name(struct names *names, const char *name)
{
    for (int index = 0; index < names->count; index++)
        if (strcmp(names->texts[index], name) == 0)
            return index;
    if (names->count == NAME_LIMIT)
        return NAME_LIMIT - 1;

    snprintf(names->texts[names->count], sizeof *names->texts, "%s",
             names->count < NAME_LIMIT - 1 ? name : "(all others)");
    return names->count++;
}

void forget_places(void)
{
    epoch++;
}

/* The group that the place's ranks refer to. */
static MPI_Group peers_of(const struct place *place)
{
    MPI_Group peers = MPI_GROUP_NULL;
    int is_inter = false;

    if (exists(CLASS_WIN, place->win)) {
        real.Win_get_group(place->win, &peers);
    } else if (exists(CLASS_COMM, place->comm)) {
        real.Comm_test_inter(place->comm, &is_inter);
        (is_inter ? real.Comm_remote_group : real.Comm_group)(place->comm, &peers);
    }
    return peers;
}

/* False for a handle that is not valid. */
static __attribute__((noinline)) bool learn_place(struct place *place, MPI_Comm comm, MPI_Win win)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length;

    free(place->columns);
    *place = (struct place){.comm = comm, .win = win};

    MPI_Group peers = peers_of(place);
    if (peers == MPI_GROUP_NULL)
        return false;
    real.Group_size(peers, &place->size);
    real.Group_free(&peers);

    if (win)
        real.Win_get_name(win, name, &length);
    else
        real.Comm_get_name(comm, name, &length);
    if (length == 0)
        snprintf(name, sizeof name, "(unnamed %s of %d)", win ? "window" : "communicator",
                 place->size);

    pthread_mutex_lock(&names_mutex);
    place->name = index_of_name(&place_names, name);
    pthread_mutex_unlock(&names_mutex);

    place->epoch = epoch;
    return true;
}

static struct place *place_of(MPI_Comm comm, MPI_Win win)
{
    struct recorder *recorder = own_recorder();

    if (!recorder)
        return NULL;

    struct place *place = &recorder->places[((uintptr_t)comm - (uintptr_t)win) % PLACES_KEPT];
    bool is_known = place->comm == comm && place->win == win && place->epoch == epoch;
    return is_known || learn_place(place, comm, win) ? place : NULL;
}

struct place *place_of_comm(MPI_Comm comm)
{
    return comm && comm != MPI_COMM_NULL ? place_of(comm, NULL) : NULL;
}

struct place *place_of_win(MPI_Win win)
{
    return win && win != MPI_WIN_NULL ? place_of(NULL, win) : NULL;
}

static __attribute__((noinline)) int find_column(const struct place *place, int rank)
{
    MPI_Group peers = peers_of(place);
    int in_job = MPI_UNDEFINED;

    real.Group_translate_ranks(peers, 1, &rank, whole_job.group, &in_job);
    real.Group_free(&peers);
    return in_job == MPI_UNDEFINED ? NOWHERE : column_of_rank(in_job, whole_job.size);
}

int column_of(struct place *place, int rank)
{
    if (!place->columns)
        place->columns = calloc((size_t)place->size, sizeof *place->columns);
    if (!place->columns || rank >= place->size)
        return NOWHERE;

    if (!place->columns[rank])
        place->columns[rank] = (int16_t)(find_column(place, rank) + 2);
    return place->columns[rank] - 2;
}
