/* Checks of each chapter on communicators whose members are of several jobs. */
#ifndef KEEL_TESTS_MIXED_H
#define KEEL_TESTS_MIXED_H

#include "check.h"

static inline int rank_in(MPI_Comm comm)
{
    int own;

    MPI_Comm_rank(comm, &own);
    return own;
}

static inline int size_of(MPI_Comm comm)
{
    int count;

    MPI_Comm_size(comm, &count);
    return count;
}

static inline int sum_over(MPI_Comm comm, int value)
{
    int sum;

    MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, comm);
    return sum;
}

static inline void check_ring(MPI_Comm comm)
{
    int own = rank_in(comm);
    int count = size_of(comm);
    int before = (own + count - 1) % count;

    for (int bytes = 1; bytes <= 1 << 20; bytes *= 32) {
        char *buffer = allocate(bytes);

        fill_pattern(buffer, bytes, own);
        MPI_Sendrecv_replace(buffer, bytes, MPI_BYTE, (own + 1) % count, 0, before, 0, comm,
                             MPI_STATUS_IGNORE);
        CHECK(has_pattern(buffer, bytes, before));
        free(buffer);
    }
    CHECK_EQUAL(sum_over(comm, own), count * (count - 1) / 2);
}

static inline void check_window(MPI_Comm comm)
{
    int *counter;
    MPI_Win win;

    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, comm, &counter, &win);
    *counter = 0;
    MPI_Barrier(comm);

    for (int target = 0; target < size_of(comm); target++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, win);
        MPI_Accumulate(&(int){1}, 1, MPI_INT, target, 0, 1, MPI_INT, MPI_SUM, win);
        MPI_Win_unlock(target, win);
    }
    MPI_Barrier(comm);
    MPI_Win_fence(0, win);
    CHECK_EQUAL(*counter, size_of(comm));
    MPI_Win_free(&win);
}

static inline void check_file(MPI_Comm comm)
{
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    int own = rank_in(comm);
    int other = (own + 1) % size_of(comm);
    int found = -1;
    MPI_File file;

    CHECK_EQUAL(MPI_File_open(comm, "mixed", mode, MPI_INFO_NULL, &file), MPI_SUCCESS);
    MPI_File_write_ordered(file, &own, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(comm);
    MPI_File_read_at_all(file, other * (MPI_Offset)sizeof own, &found, 1, MPI_INT,
                         MPI_STATUS_IGNORE);
    CHECK_EQUAL(found, other);
    MPI_File_close(&file);
}

/* Both halves mix the jobs, and their ranks are in reverse. */
static inline void check_halves(MPI_Comm comm)
{
    int own = rank_in(comm);
    int last = size_of(comm) - 1;
    MPI_Comm half;
    MPI_Comm inter;
    MPI_Comm whole;

    MPI_Comm_split(comm, own % 2, -own, &half);
    MPI_Intercomm_create(half, 0, comm, own % 2 == last % 2 ? last - 1 : last, 5, &inter);
    CHECK_EQUAL(sum_over(inter, 1), size_of(comm) - size_of(half));

    MPI_Intercomm_merge(inter, 0, &whole);
    check_ring(whole);
    MPI_Comm_disconnect(&whole);
    MPI_Comm_disconnect(&inter);
    MPI_Comm_disconnect(&half);
}

static inline void check_groups(MPI_Comm comm)
{
    MPI_Group group;
    MPI_Comm made;

    MPI_Comm_group(comm, &group);
    MPI_Comm_create_group(comm, group, 1, &made);
    check_ring(made);
    MPI_Comm_disconnect(&made);
    MPI_Group_free(&group);

    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &made);
    CHECK(size_of(made) <= size);
    check_window(made);
    MPI_Comm_free(&made);
}

/* Merges an intercommunicator, tries everything on the result, and disconnects both. */
static inline void check_mixed(MPI_Comm *inter, bool is_high)
{
    int remote_size;
    MPI_Comm all;

    MPI_Comm_remote_size(*inter, &remote_size);
    CHECK_EQUAL(sum_over(*inter, 1), remote_size);

    MPI_Intercomm_merge(*inter, is_high, &all);
    CHECK_EQUAL(rank_in(all), rank_in(*inter) + (is_high ? remote_size : 0));
    check_ring(all);
    check_window(all);
    check_file(all);
    check_halves(all);
    check_groups(all);

    MPI_Comm_disconnect(&all);
    MPI_Comm_disconnect(inter);
    CHECK(*inter == MPI_COMM_NULL);
}

#endif
