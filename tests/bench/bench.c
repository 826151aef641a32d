/* The benchmark, in plain MPI. Each argument is a row, NAME:SIZE; for each, rank 0 prints the row,
 * its nanoseconds per operation and the cores' distance. A row whose data is wrong ends the job.
 *
 * A first argument of "multiple" asks for MPI_THREAD_MULTIPLE. A collective's name after "i" is its
 * nonblocking form, and a one-sided row's after "own-" uses the program's own memory.
 * Point-to-point and one-sided rows pair each even rank with the next.
 *
 * BENCH_ROWS names a pipe of further rows, in records of RECORD_BYTES: a copy for each rank. */
#include <mpi.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <fcntl.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define BATCH_SECONDS 0.004
#define BATCHES 5
#define WINDOW 64
#define HALO 12
#define RECORD_BYTES 64

struct run {
    const char *label;
    int n;            /* the row's size */
    int operations;   /* in one call of the kernel */
    bool nonblocking; /* for a collective */
    int turn;         /* counts calls of the kernel */

    /* Each buffer has `span` bytes. Messages are `count` elements of `type`, `copies` in a row. */
    size_t span;
    char *out;
    char *in;
    bool from_mpi;
    MPI_Datatype type;
    int count;
    int copies;

    /* A window on `in`. */
    enum {
        NO_WINDOW,
        ALLOCATED_WINDOW,
        OWN_WINDOW
    } window;
    MPI_Win win;
    MPI_Group partner_group;

    MPI_Request *requests;
    int *counts;
    int *displacements;
};

struct row {
    const char *name;
    void (*prepare)(struct run *run);
    void (*kernel)(struct run *run);

    /* For a collective: whether this rank gets an element i, and its value. */
    bool (*expect)(const struct run *run, int i, double *value);
};

static int rank;
static int size;
static int partner;

static void require(bool condition, const struct run *run, const char *fault)
{
    if (condition)
        return;

    fprintf(stderr, "bench: %s: rank %d: %s\n", run->label, rank, fault);
    MPI_Abort(WORLD, 1);
    exit(1);
}

static void *allocate(const struct run *run, size_t count, size_t width)
{
    void *memory = calloc(count + 1, width);

    require(memory, run, "out of memory");
    return memory;
}

/* Shapes of point-to-point data. */

static void bytes(struct run *run)
{
    run->type = MPI_BYTE;
    run->count = run->n;
    run->copies = 1;
    run->span = (size_t)run->n;
    run->operations = 2;
}

static void bytes_from_mpi(struct run *run)
{
    bytes(run);
    run->from_mpi = true;
}

static void several(struct run *run, int copies, int count)
{
    run->type = MPI_BYTE;
    run->count = count;
    run->copies = run->operations = copies;
    run->span = (size_t)copies * (size_t)count;
    run->requests = allocate(run, 2 * (size_t)copies, sizeof(MPI_Request));
}

static void window(struct run *run)
{
    several(run, run->n > 1 << 20 ? 2 : WINDOW, run->n);
}

static void deep_queue(struct run *run)
{
    several(run, run->n, 8);
}

static void halo_faces(struct run *run)
{
    several(run, HALO, run->n);
    run->operations = 1;
}

static void derived(struct run *run, int count, size_t span)
{
    MPI_Type_commit(&run->type);
    run->count = count;
    run->copies = 1;
    run->span = span;
    run->operations = 2;
}

static void strided(struct run *run)
{
    MPI_Type_vector(run->n, 1, 3, MPI_DOUBLE, &run->type);
    derived(run, 1, 3 * sizeof(double) * (size_t)run->n);
}

static void face(struct run *run, int axis)
{
    int whole[3] = {run->n + 2, run->n + 2, run->n + 2};
    int part[3] = {run->n, run->n, run->n};
    int start[3] = {1, 1, 1};

    part[axis] = 1;
    MPI_Type_create_subarray(3, whole, part, start, MPI_ORDER_C, MPI_DOUBLE, &run->type);
    derived(run, 1, sizeof(double) * (size_t)whole[0] * (size_t)whole[1] * (size_t)whole[2]);
}

static void face_of_rows(struct run *run)
{
    face(run, 1);
}

static void face_of_points(struct run *run)
{
    face(run, 2);
}

static void padded_structs(struct run *run)
{
    struct particle {
        char kind;
        double position[3];
        int cell;
    };
    int lengths[] = {1, 3, 1};
    MPI_Aint offsets[] = {offsetof(struct particle, kind), offsetof(struct particle, position),
                          offsetof(struct particle, cell)};
    MPI_Datatype types[] = {MPI_CHAR, MPI_DOUBLE, MPI_INT};

    MPI_Type_create_struct(3, lengths, offsets, types, &run->type);
    derived(run, run->n, sizeof(struct particle) * (size_t)run->n);
}

static void indexed(struct run *run)
{
    uint32_t state = 1;
    int end = 0;

    run->counts = allocate(run, (size_t)run->n, sizeof(int));
    run->displacements = allocate(run, (size_t)run->n, sizeof(int));
    for (int i = 0; i < run->n; i++) {
        state = state * 1664525 + 1013904223;
        run->counts[i] = 1 + (int)(state >> 30);
        run->displacements[i] = end + 1 + (int)(state >> 27 & 3);
        end = run->displacements[i] + run->counts[i];
    }
    MPI_Type_indexed(run->n, run->counts, run->displacements, MPI_DOUBLE, &run->type);
    derived(run, 1, sizeof(double) * (size_t)end);
}

/* Point-to-point kernels. */

static char *part(const struct run *run, char *buffer, int index)
{
    return buffer + (size_t)index * (size_t)run->count;
}

static void send(const struct run *run)
{
    MPI_Send(run->out, run->count, run->type, partner, 0, WORLD);
}

static void receive(const struct run *run)
{
    MPI_Recv(run->in, run->count, run->type, partner, 0, WORLD, MPI_STATUS_IGNORE);
}

static void ping_pong(struct run *run)
{
    if (rank % 2 == 0)
        send(run);
    receive(run);
    if (rank % 2 == 1)
        send(run);
}

/* Dirties or reads every cache line, as a program that uses its data would. */
static void write_and_send(const struct run *run)
{
    for (volatile char *byte = run->out; byte < run->out + run->span; byte += 64)
        *byte = *byte;
    send(run);
}

static void fresh_ping_pong(struct run *run)
{
    if (rank % 2 == 0)
        write_and_send(run);
    receive(run);
    for (const volatile char *byte = run->in; byte < run->in + run->span; byte += 64)
        (void)*byte;
    if (rank % 2 == 1)
        write_and_send(run);
}

static void exchange(struct run *run)
{
    for (int i = 0; i < run->operations; i++)
        MPI_Sendrecv(run->out, run->count, run->type, partner, 0, run->in, run->count, run->type,
                     partner, 0, WORLD, MPI_STATUS_IGNORE);
}

static void tell(void)
{
    MPI_Send(NULL, 0, MPI_BYTE, partner, 32000, WORLD);
}

static void hear(void)
{
    MPI_Recv(NULL, 0, MPI_BYTE, partner, 32000, WORLD, MPI_STATUS_IGNORE);
}

static void finish_all(const struct run *run)
{
    MPI_Waitall(run->copies, run->requests, MPI_STATUSES_IGNORE);
}

static void stream(struct run *run)
{
    if (rank % 2 == 0) {
        for (int i = 0; i < run->copies; i++)
            MPI_Isend(part(run, run->out, i), run->count, MPI_BYTE, partner, 0, WORLD,
                      &run->requests[i]);
        finish_all(run);
        hear();
    } else {
        for (int i = 0; i < run->copies; i++)
            MPI_Irecv(part(run, run->in, i), run->count, MPI_BYTE, partner, 0, WORLD,
                      &run->requests[i]);
        finish_all(run);
        tell();
    }
}

static void send_tags_backwards(const struct run *run)
{
    for (int i = run->copies - 1, k = 0; i >= 0; i--, k++)
        MPI_Isend(part(run, run->out, i), run->count, MPI_BYTE, partner, i, WORLD,
                  &run->requests[k]);
}

static void post_tags(const struct run *run)
{
    for (int i = 0; i < run->copies; i++)
        MPI_Irecv(part(run, run->in, i), run->count, MPI_BYTE, partner, i, WORLD,
                  &run->requests[i]);
}

/* Each message matches the receive that was posted last. */
static void match_posted(struct run *run)
{
    if (rank % 2 == 0) {
        hear();
        send_tags_backwards(run);
    } else {
        post_tags(run);
        tell();
    }
    finish_all(run);
}

/* Each receive matches the message that came last. */
static void match_unexpected(struct run *run)
{
    if (rank % 2 == 0) {
        send_tags_backwards(run);
        tell();
        finish_all(run);
        hear();
    } else {
        hear();
        post_tags(run);
        finish_all(run);
        tell();
    }
}

static void start_and_wait_some(struct run *run)
{
    int indices[2 * HALO];

    for (int i = 0; run->turn == 0 && i < HALO; i++) {
        MPI_Recv_init(part(run, run->in, i), run->count, MPI_BYTE, partner, i, WORLD,
                      &run->requests[i]);
        MPI_Send_init(part(run, run->out, i), run->count, MPI_BYTE, partner, i, WORLD,
                      &run->requests[HALO + i]);
    }

    MPI_Startall(2 * HALO, run->requests);
    for (int left = 2 * HALO, done = 0; left > 0; left -= done)
        MPI_Waitsome(2 * HALO, run->requests, &done, indices, MPI_STATUSES_IGNORE);
}

/* Communicators. Each is used once, since a library may put off its work until then. */

static void nothing(struct run *run)
{
    run->operations = 1;
}

static void use_and_free(const struct run *run, MPI_Comm comm)
{
    int members;

    MPI_Comm_size(comm, &members);
    require(members == size, run, "the communicator has the wrong size");
    if (run->n > 0)
        MPI_Barrier(comm);
    MPI_Comm_free(&comm);
}

static void duplicate(struct run *run)
{
    MPI_Comm comm;

    MPI_Comm_dup(WORLD, &comm);
    use_and_free(run, comm);
}

static void split(struct run *run)
{
    MPI_Comm comm;

    MPI_Comm_split(WORLD, 7, -rank, &comm);
    use_and_free(run, comm);
}

static char *program;

static void greet_and_part(MPI_Comm comm)
{
    MPI_Barrier(comm);
    MPI_Comm_disconnect(&comm);
}

static void spawn(struct run *run)
{
    MPI_Comm children;

    MPI_Comm_spawn(program, MPI_ARGV_NULL, run->n, MPI_INFO_NULL, 0, WORLD, &children,
                   MPI_ERRCODES_IGNORE);
    greet_and_part(children);
}

/* Collectives, on doubles. The size is one rank's block, and the root moves on with each call. */

static double element(int owner, int i)
{
    return owner * 1024 + 1 + i % 1021;
}

static double sum_below(int end, int i)
{
    return 1024.0 * end * (end - 1) / 2 + (double)end * (1 + i % 1021);
}

static int root(const struct run *run)
{
    return run->turn % size;
}

static void one_block(struct run *run)
{
    run->count = run->n / (int)sizeof(double);
    run->span = (size_t)run->n;
    run->operations = 1;
}

static void all_blocks(struct run *run)
{
    one_block(run);
    run->span *= (size_t)size;
    run->counts = allocate(run, (size_t)size, sizeof(int));
    run->displacements = allocate(run, (size_t)size, sizeof(int));
    for (int i = 0; i < size; i++) {
        run->counts[i] = run->count;
        run->displacements[i] = i * run->count;
    }
}

#define COLLECTIVE(kernel, blocking_call, nonblocking_call, ...)                                   \
    static void kernel(struct run *run)                                                            \
    {                                                                                              \
        MPI_Request request;                                                                       \
                                                                                                   \
        if (run->nonblocking) {                                                                    \
            nonblocking_call(__VA_ARGS__, &request);                                               \
            MPI_Wait(&request, MPI_STATUS_IGNORE);                                                 \
        } else {                                                                                   \
            blocking_call(__VA_ARGS__);                                                            \
        }                                                                                          \
    }
#define OUT run->out, run->count, MPI_DOUBLE
#define IN run->in, run->count, MPI_DOUBLE
#define OUT_V run->out, run->counts, run->displacements, MPI_DOUBLE
#define IN_V run->in, run->counts, run->displacements, MPI_DOUBLE
#define SUM run->out, run->in, run->count, MPI_DOUBLE, MPI_SUM

COLLECTIVE(barrier, MPI_Barrier, MPI_Ibarrier, WORLD)
COLLECTIVE(bcast, MPI_Bcast, MPI_Ibcast, rank == root(run) ? run->out : IN, root(run), WORLD)
COLLECTIVE(reduce, MPI_Reduce, MPI_Ireduce, SUM, root(run), WORLD)
COLLECTIVE(allreduce, MPI_Allreduce, MPI_Iallreduce, SUM, WORLD)
COLLECTIVE(reduce_scatter, MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, SUM, WORLD)
COLLECTIVE(scan, MPI_Scan, MPI_Iscan, SUM, WORLD)
COLLECTIVE(gather, MPI_Gather, MPI_Igather, OUT, IN, root(run), WORLD)
COLLECTIVE(gatherv, MPI_Gatherv, MPI_Igatherv, OUT, IN_V, root(run), WORLD)
COLLECTIVE(scatter, MPI_Scatter, MPI_Iscatter, OUT, IN, root(run), WORLD)
COLLECTIVE(scatterv, MPI_Scatterv, MPI_Iscatterv, OUT_V, IN, root(run), WORLD)
COLLECTIVE(allgather, MPI_Allgather, MPI_Iallgather, OUT, IN, WORLD)
COLLECTIVE(allgatherv, MPI_Allgatherv, MPI_Iallgatherv, OUT, IN_V, WORLD)
COLLECTIVE(alltoall, MPI_Alltoall, MPI_Ialltoall, OUT, IN, WORLD)
COLLECTIVE(alltoallv, MPI_Alltoallv, MPI_Ialltoallv, OUT_V, IN_V, WORLD)

static bool from_root(const struct run *run, int i, double *value)
{
    *value = element(root(run), i);
    return rank != root(run);
}

static bool sum_everywhere(const struct run *run, int i, double *value)
{
    *value = sum_below(size, i);
    return i < run->count;
}

static bool sum_at_root(const struct run *run, int i, double *value)
{
    return sum_everywhere(run, i, value) && rank == root(run);
}

static bool share_of_sum(const struct run *run, int i, double *value)
{
    *value = sum_below(size, rank * run->count + i);
    return i < run->count;
}

static bool prefix_sum(const struct run *run, int i, double *value)
{
    *value = sum_below(rank + 1, i);
    return i < run->count;
}

static bool all_everywhere(const struct run *run, int i, double *value)
{
    *value = element(i / run->count, i % run->count);
    return true;
}

static bool all_at_root(const struct run *run, int i, double *value)
{
    return all_everywhere(run, i, value) && rank == root(run);
}

static bool share_of_root(const struct run *run, int i, double *value)
{
    *value = element(root(run), rank * run->count + i);
    return i < run->count;
}

static bool transposed(const struct run *run, int i, double *value)
{
    *value = element(i / run->count, rank * run->count + i % run->count);
    return true;
}

/* One-sided rows, on doubles. The even rank works on the window of the odd one, which waits. */

static void active_target(struct run *run)
{
    one_block(run);
    run->window = run->window ? run->window : ALLOCATED_WINDOW;
}

static void passive_target(struct run *run)
{
    active_target(run);
    run->operations = WINDOW;
}

#define THERE partner, 0, run->count, MPI_DOUBLE

static void put_once(const struct run *run)
{
    MPI_Put(OUT, THERE, run->win);
}

static void get_once(const struct run *run)
{
    MPI_Get(OUT, THERE, run->win);
}

static void accumulate_once(const struct run *run)
{
    MPI_Accumulate(OUT, THERE, MPI_MAX, run->win);
}

/* The bits of these doubles are in the same order as the numbers. */
static void fetch_once(const struct run *run)
{
    MPI_Fetch_and_op(run->out, run->in, MPI_INT64_T, partner, 0, MPI_MAX, run->win);
}

static void swap_once(const struct run *run)
{
    static const int64_t zero;

    MPI_Compare_and_swap(run->out, &zero, run->in, MPI_INT64_T, partner, 0, run->win);
}

static void flush_each(const struct run *run, void (*operation)(const struct run *run))
{
    if (rank % 2 == 0) {
        MPI_Win_lock(MPI_LOCK_SHARED, partner, 0, run->win);
        for (int i = 0; i < run->operations; i++) {
            operation(run);
            MPI_Win_flush(partner, run->win);
        }
        MPI_Win_unlock(partner, run->win);
    }
    MPI_Barrier(WORLD);
}

#define PASSIVE(kernel, operation)                                                                 \
    static void kernel(struct run *run)                                                            \
    {                                                                                              \
        flush_each(run, operation);                                                                \
    }

PASSIVE(put, put_once)
PASSIVE(get, get_once)
PASSIVE(accumulate, accumulate_once)
PASSIVE(fetch_and_op, fetch_once)
PASSIVE(compare_and_swap, swap_once)

static void lock_each(struct run *run)
{
    for (int i = 0; rank % 2 == 0 && i < run->operations; i++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, partner, 0, run->win);
        put_once(run);
        MPI_Win_unlock(partner, run->win);
    }
    MPI_Barrier(WORLD);
}

static void fence(struct run *run)
{
    MPI_Win_fence(MPI_MODE_NOPRECEDE, run->win);
    if (rank % 2 == 0)
        put_once(run);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, run->win);
}

static void post_start(struct run *run)
{
    if (rank % 2 == 0) {
        MPI_Win_start(run->partner_group, 0, run->win);
        put_once(run);
        MPI_Win_complete(run->win);
    } else {
        MPI_Win_post(run->partner_group, 0, run->win);
        MPI_Win_wait(run->win);
    }
}

static bool from_origin(const struct run *run, int i, double *value)
{
    (void)run;
    *value = element(partner, i);
    return rank % 2 == 1;
}

/* The window is zero by then, and a get overwrites the buffer that others send from. */
static bool got_zeros(const struct run *run, int i, double *value)
{
    *value = rank % 2 == 0 ? ((double *)run->out)[i] : 0;
    return true;
}

#include "distance.h"
#include "io_rows.h"

static const struct row rows[] = {
    {"latency", bytes, ping_pong, NULL},
    {"latency-fresh", bytes, fresh_ping_pong, NULL},
    {"latency-alloc-mem", bytes_from_mpi, fresh_ping_pong, NULL},
    {"sendrecv", bytes, exchange, NULL},
    {"stream", window, stream, NULL},
    {"match-posted", deep_queue, match_posted, NULL},
    {"match-unexpected", deep_queue, match_unexpected, NULL},
    {"startall-waitsome", halo_faces, start_and_wait_some, NULL},
    {"strided", strided, ping_pong, NULL},
    {"face-rows", face_of_rows, ping_pong, NULL},
    {"face-points", face_of_points, ping_pong, NULL},
    {"structs", padded_structs, ping_pong, NULL},
    {"indexed", indexed, ping_pong, NULL},
    {"comm-dup", nothing, duplicate, NULL},
    {"comm-split", nothing, split, NULL},
    {"barrier", nothing, barrier, NULL},
    {"bcast", one_block, bcast, from_root},
    {"reduce", one_block, reduce, sum_at_root},
    {"allreduce", one_block, allreduce, sum_everywhere},
    {"reduce-scatter", all_blocks, reduce_scatter, share_of_sum},
    {"scan", one_block, scan, prefix_sum},
    {"gather", all_blocks, gather, all_at_root},
    {"gatherv", all_blocks, gatherv, all_at_root},
    {"scatter", all_blocks, scatter, share_of_root},
    {"scatterv", all_blocks, scatterv, share_of_root},
    {"allgather", all_blocks, allgather, all_everywhere},
    {"allgatherv", all_blocks, allgatherv, all_everywhere},
    {"alltoall", all_blocks, alltoall, transposed},
    {"alltoallv", all_blocks, alltoallv, transposed},
    {"put", passive_target, put, from_origin},
    {"get", passive_target, get, got_zeros},
    {"accumulate", passive_target, accumulate, from_origin},
    {"fetch-and-op", passive_target, fetch_and_op, from_origin},
    {"compare-and-swap", passive_target, compare_and_swap, from_origin},
    {"lock", passive_target, lock_each, from_origin},
    {"fence", active_target, fence, from_origin},
    {"post-start", active_target, post_start, from_origin},
    {"spawn", nothing, spawn, NULL},
    IO_ROWS,
};

/* Running a row. */

static char byte_of(int owner, size_t i)
{
    return (char)(1 + (i + (size_t)owner * 101) % 251 % 127);
}

static void fill(const struct row *row, const struct run *run)
{
    if (row->expect)
        for (size_t i = 0; i < run->span / sizeof(double); i++)
            ((double *)run->out)[i] = element(rank, (int)i);
    else
        for (size_t i = 0; i < run->span; i++)
            run->out[i] = byte_of(rank, i);
}

static void check_collective(const struct row *row, const struct run *run)
{
    for (size_t i = 0; i < run->span / sizeof(double); i++) {
        double value;

        if (row->expect(run, (int)i, &value))
            require(((double *)run->in)[i] == value, run, "an element is wrong");
    }
}

/* Every rank that receives at all is odd, in the rows that go one way. */
static void check_messages(const struct run *run)
{
    size_t written = 0;
    int type_size;

    for (size_t i = 0; i < run->span; i++) {
        written += run->in[i] != 0;
        require(run->in[i] == 0 || run->in[i] == byte_of(partner, i), run, "a byte is wrong");
    }

    MPI_Type_size(run->type, &type_size);
    require(written == (size_t)run->copies * (size_t)run->count * (size_t)type_size ||
                (written == 0 && rank % 2 == 0 && run->copies > 1),
            run, "bytes are missing");
}

static void check(const struct row *row, struct run *run)
{
    fill(row, run);
    memset(run->in, 0, run->span);
    MPI_Barrier(WORLD);
    row->kernel(run);
    if (row->expect)
        check_collective(row, run);
    else if (run->span > 0)
        check_messages(run);
}

/* The slowest rank's time. */
static double time_batch(const struct row *row, struct run *run, long calls)
{
    MPI_Barrier(WORLD);

    double start = MPI_Wtime();
    for (long i = 0; i < calls; i++, run->turn++)
        row->kernel(run);
    double seconds = MPI_Wtime() - start;

    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, WORLD);
    return seconds;
}

struct batch {
    double value;
    double distance;
};

static int compare(const void *left, const void *right)
{
    const struct batch *a = left;
    const struct batch *b = right;

    return (a->value > b->value) - (a->value < b->value);
}

/* The search for a batch's length is the warm-up too. A very slow row gets a single batch. */
static struct batch median_batch(const struct row *row, struct run *run)
{
    struct batch batches[BATCHES];
    long calls = 2;

    time_batch(row, run, 1);
    while ((batches[0].value = time_batch(row, run, calls)) < BATCH_SECONDS)
        calls *= 2;

    int count = batches[0].value > 25 * BATCH_SECONDS ? 1 : BATCHES;
    for (int i = 0; i < count; i++) {
        if (count > 1)
            batches[i].value = time_batch(row, run, calls);
        batches[i].value *= 1e9 / (double)calls / run->operations;
        batches[i].distance = measure_distance();
    }
    qsort(batches, (size_t)count, sizeof batches[0], compare);
    return batches[count / 2];
}

static char *new_buffer(const struct run *run)
{
    char *buffer = NULL;

    if (run->from_mpi)
        MPI_Alloc_mem((MPI_Aint)run->span + 1, MPI_INFO_NULL, &buffer);
    else
        buffer = allocate(run, run->span, 1);
    return buffer;
}

static void open_window(struct run *run)
{
    MPI_Aint span = (MPI_Aint)run->span;
    MPI_Group world;

    if (run->window == OWN_WINDOW) {
        MPI_Win_create(run->in, span, 1, MPI_INFO_NULL, WORLD, &run->win);
    } else {
        free(run->in);
        MPI_Win_allocate(span, 1, MPI_INFO_NULL, WORLD, &run->in, &run->win);
    }

    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 1, &partner, &run->partner_group);
    MPI_Group_free(&world);
}

static void close_window(struct run *run)
{
    MPI_Group_free(&run->partner_group);
    MPI_Win_free(&run->win);
    if (run->window == ALLOCATED_WINDOW)
        run->in = NULL;
}

static void clean_up(const struct row *row, struct run *run)
{
    if (run->window)
        close_window(run);
    close_bench_file();
    for (int i = 0; row->kernel == start_and_wait_some && i < 2 * HALO; i++)
        MPI_Request_free(&run->requests[i]);
    if (run->type != MPI_BYTE)
        MPI_Type_free(&run->type);

    if (run->from_mpi) {
        MPI_Free_mem(run->out);
        MPI_Free_mem(run->in);
    } else {
        free(run->out);
        free(run->in);
    }
    free(run->requests);
    free(run->counts);
    free(run->displacements);
}

static const struct row *row_named(const char *name, size_t length)
{
    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++)
        if (strlen(rows[i].name) == length && strncmp(rows[i].name, name, length) == 0)
            return &rows[i];
    return NULL;
}

/* The mean proportional set size of a rank, in kB. */
static double memory_in_use(const struct run *run)
{
    double kilobytes = 0;
    char line[128];

    MPI_Barrier(WORLD);
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    require(file, run, "cannot read smaps_rollup");
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "Pss:", 4) == 0)
            kilobytes = strtod(line + 4, NULL);
    fclose(file);

    MPI_Allreduce(MPI_IN_PLACE, &kilobytes, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    return kilobytes / size;
}

/* The row "memory" is an all-to-all, after whose buffers are freed the memory is measured. */
static void run_row(const char *label)
{
    size_t length = strcspn(label, ":");
    bool is_memory = strncmp(label, "memory:", 7) == 0;
    const struct row *row = is_memory ? row_named("alltoall", 8) : row_named(label, length);
    struct run run = {.label = label, .type = MPI_BYTE, .nonblocking = !row && label[0] == 'i'};

    if (run.nonblocking)
        row = row_named(label + 1, length - 1);
    if (strncmp(label, "own-", 4) == 0) {
        run.window = OWN_WINDOW;
        row = row_named(label + 4, length - 4);
    }
    require(row && label[length], &run, "there is no such row");

    run.n = (int)strtol(label + length + 1, NULL, 10);
    row->prepare(&run);
    run.out = new_buffer(&run);
    run.in = new_buffer(&run);
    if (run.window)
        open_window(&run);
    fill(row, &run);

    struct batch result = is_memory ? (struct batch){0} : median_batch(row, &run);
    check(row, &run);
    clean_up(row, &run);
    if (is_memory)
        result.value = memory_in_use(&run);

    MPI_Barrier(WORLD);
    if (rank == 0)
        printf("%s %.1f %.0f\n", label, result.value, result.distance);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    bool multiple = argc > 1 && strcmp(argv[1], "multiple") == 0;
    int provided;

    MPI_Init_thread(&argc, &argv, multiple ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    partner = rank ^ 1;

    MPI_Comm parent;
    program = argv[0];
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL) {
        greet_and_part(parent);
        return MPI_Finalize();
    }

    const char *path = getenv("BENCH_ROWS");
    int requests = path ? open(path, O_RDONLY) : -1;

    MPI_Barrier(WORLD);
    if (rank == 0)
        printf("ranks %d\n", size);
    fflush(stdout);

    for (int i = 1 + multiple; i < argc; i++)
        run_row(argv[i]);
    for (char row[RECORD_BYTES + 1] = ""; requests >= 0 && read(requests, row, RECORD_BYTES) > 0;)
        run_row(row);

    MPI_Finalize();
    return 0;
}
