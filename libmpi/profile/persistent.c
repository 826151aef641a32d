#include "profile/persistent.h"

#include <pthread.h>
#include <stdlib.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

struct memory {
    MPI_Request request;
    struct traffic traffic;
    UT_hash_handle hh;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct memory *memories;

static struct memory *find(MPI_Request request)
{
    struct memory *memory;

    HASH_FIND_PTR(memories, &request, memory);
    return memory;
}

void remember_request(MPI_Request request, struct traffic traffic)
{
    struct memory *memory = malloc(sizeof *memory);

    if (!memory)
        return;
    *memory = (struct memory){.request = request, .traffic = traffic};

    pthread_mutex_lock(&mutex);
    HASH_ADD_PTR(memories, request, memory);
    if (!memory->hh.tbl)
        free(memory);
    pthread_mutex_unlock(&mutex);
}

void forget_request(const MPI_Request *request)
{
    pthread_mutex_lock(&mutex);
    struct memory *memory = request ? find(*request) : NULL;
    if (memory)
        HASH_DEL(memories, memory);
    pthread_mutex_unlock(&mutex);

    free(memory);
}

void add_started(const struct visit *visit, int count, const MPI_Request requests[])
{
    pthread_mutex_lock(&mutex);
    for (int index = 0; index < count; index++) {
        const struct memory *memory = find(requests[index]);

        if (memory)
            add_traffic(visit, memory->traffic);
    }
    pthread_mutex_unlock(&mutex);
}
