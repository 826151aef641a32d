/* Point-to-point rows. */
#include "bench.h"

#define HALO 12

/* Shapes of data. */

void plain_bytes(struct run *run)
{
    run->type = MPI_BYTE;
    run->count = run->n;
    run->copies = 1;
    run->span = (size_t)run->n;
    run->operations = 2;
}

static void bytes_from_mpi(struct run *run)
{
    plain_bytes(run);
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

/* Kernels. */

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

void write_every_line(const struct run *run)
{
    for (volatile char *byte = run->out; byte < run->out + run->span; byte += 64)
        *byte = *byte;
}

void read_every_line(const struct run *run)
{
    for (const volatile char *byte = run->in; byte < run->in + run->span; byte += 64)
        (void)*byte;
}

static void write_and_send(const struct run *run)
{
    write_every_line(run);
    send(run);
}

static void fresh_ping_pong(struct run *run)
{
    if (rank % 2 == 0)
        write_and_send(run);
    receive(run);
    read_every_line(run);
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

    run->persistent_count = 2 * HALO;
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

const struct row message_rows[] = {
    {"latency", plain_bytes, ping_pong, NULL},
    {"latency-fresh", plain_bytes, fresh_ping_pong, NULL},
    {"latency-alloc-mem", bytes_from_mpi, fresh_ping_pong, NULL},
    {"sendrecv", plain_bytes, exchange, NULL},
    {"stream", window, stream, NULL},
    {"match-posted", deep_queue, match_posted, NULL},
    {"match-unexpected", deep_queue, match_unexpected, NULL},
    {"startall-waitsome", halo_faces, start_and_wait_some, NULL},
    {"strided", strided, ping_pong, NULL},
    {"face-rows", face_of_rows, ping_pong, NULL},
    {"face-points", face_of_points, ping_pong, NULL},
    {"structs", padded_structs, ping_pong, NULL},
    {"indexed", indexed, ping_pong, NULL},
    {0},
};
