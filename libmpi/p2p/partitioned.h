/* Partitioned communication.
 *
 * A send and a receive meet once, when the sender's greeting is matched like any message. From then
 * on each of the sender's partitions is a message, tagged with its number, in a context of its own.
 */
#ifndef KEEL_P2P_PARTITIONED_H
#define KEEL_P2P_PARTITIONED_H

#include "error/error.h"
#include "p2p/message.h"

#include <inttypes.h>

struct greeting {
    uint64_t context;
    uint64_t partitions;
    uint64_t partition_size;
};

static inline int check_total_size(int partitions, MPI_Count count, const struct datatype *type)
{
    MPI_Count total;

    if (__builtin_mul_overflow(count, partitions, &total) ||
        __builtin_mul_overflow(total, type->size, &total))
        return fail(MPI_ERR_COUNT, "%d partitions of %" PRId64 " elements are too much", partitions,
                    count);
    return MPI_SUCCESS;
}

static inline int check_partition(const char *name, int partition, const struct request *request,
                                  int partitions)
{
    if (partition >= 0 && partition < partitions)
        return MPI_SUCCESS;

    error_blame(request->owner);
    return fail(MPI_ERR_ARG, "%s is %d, but the request has %d partitions", name, partition,
                partitions);
}

#endif
