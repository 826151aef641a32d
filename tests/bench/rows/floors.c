/* The same movements of data without MPI, as plainly as they can be written, between two ranks that
 * have a core each. They show how much any library could gain. */
#include "bench.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdatomic.h>
#include <sys/param.h>

#define SLOTS 8
#define SLOT_BYTES 32768
#define LEAST_PIECE 2048

/* One for each direction. A short message shares a cache line with its number. */
static struct ring {
    _Alignas(128) atomic_long taken;
    struct slot {
        _Alignas(128) atomic_long number;
        char bytes[SLOT_BYTES];
    } slots[SLOTS];
} * rings;

static int connection = -1;

/* Each copies the next piece if it can, and counts its bytes and one more. */
static void try_writing(const char *from, size_t size, size_t piece, size_t *done)
{
    static long written;
    static long taken;
    struct slot *slot = &rings[rank].slots[written % SLOTS];

    if (written - taken == SLOTS && (taken = rings[rank].taken) + SLOTS == written)
        return;

    piece = MIN(piece, size - *done);
    memcpy(slot->bytes, from + *done, piece);
    atomic_store_explicit(&slot->number, ++written, memory_order_release);
    *done += piece + (*done + piece == size);
}

static void try_reading(char *to, size_t size, size_t piece, size_t *done)
{
    static long taken;
    struct slot *slot = &rings[partner].slots[taken % SLOTS];

    if (atomic_load_explicit(&slot->number, memory_order_acquire) <= taken)
        return;

    piece = MIN(piece, size - *done);
    memcpy(to + *done, slot->bytes, piece);
    if (++taken % (SLOTS / 2) == 0)
        atomic_store_explicit(&rings[partner].taken, taken, memory_order_release);
    *done += piece + (*done + piece == size);
}

/* Two copies, in pieces, by both ranks at once. */
static void through_ring(const struct run *run, bool sends, bool receives)
{
    size_t size = (size_t)run->n;
    size_t piece = MIN(MAX(size / 256 * 64, LEAST_PIECE), SLOT_BYTES);
    size_t sent = sends ? 0 : size + 1;
    size_t received = receives ? 0 : size + 1;

    while (sent <= size || received <= size) {
        if (sent <= size)
            try_writing(run->out, size, piece, &sent);
        if (received <= size)
            try_reading(run->in, size, piece, &received);
    }
}

static void through_socket(const struct run *run, bool sends)
{
    size_t size = MAX((size_t)run->n, 1);

    for (size_t done = 0; done < size;) {
        ssize_t part = sends ? send(connection, run->out + done, size - done, MSG_DONTWAIT)
                             : recv(connection, run->in + done, size - done, MSG_DONTWAIT);

        done += (size_t)MAX(part, 0);
    }
}

static void with_ring(struct run *run)
{
    rings = rings ? rings : shared_memory(2 * sizeof *rings);
    plain_bytes(run);
}

static void with_ring_and_own_block(struct run *run)
{
    with_ring(run);
    run->span *= 2;
    run->operations = 1;
}

static void with_socket(struct run *run)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *any = (struct sockaddr *)&address;
    socklen_t length = sizeof address;

    plain_bytes(run);
    if (connection >= 0)
        return;

    int own = socket(AF_INET, SOCK_STREAM, 0);
    require(rank == 1 || (bind(own, any, length) == 0 && listen(own, 1) == 0 &&
                          getsockname(own, any, &length) == 0),
            run, "cannot listen");
    MPI_Bcast(&address, sizeof address, MPI_BYTE, 0, WORLD);

    connection = rank == 0 ? accept(own, NULL, NULL) : connect(own, any, length) == 0 ? own : -1;
    require(setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0, run,
            "cannot connect");
}

static void ping_pong(struct run *run)
{
    for (int sender = 0; sender < 2; sender++)
        through_ring(run, rank == sender, rank != sender);
}

static void fresh_ping_pong(struct run *run)
{
    for (int sender = 0; sender < 2; sender++) {
        if (rank == sender)
            write_every_line(run);
        through_ring(run, rank == sender, rank != sender);
        if (rank != sender)
            read_every_line(run);
    }
}

static void exchange(struct run *run)
{
    for (int i = 0; i < run->operations; i++)
        through_ring(run, true, true);
}

static void all_to_all(struct run *run)
{
    through_ring(run, true, true);
    memcpy(run->in + run->n, run->out + run->n, (size_t)run->n);
}

static void copy(struct run *run)
{
    if (rank == 0)
        memcpy(run->in, run->out, run->span);
}

static void socket_ping_pong(struct run *run)
{
    for (int sender = 0; sender < 2; sender++)
        through_socket(run, rank == sender);
}

static bool theirs_then_own(const struct run *run, int i, double *value)
{
    *value = element(i < run->n / (int)sizeof(double) ? partner : rank, i);
    return true;
}

static bool own(const struct run *run, int i, double *value)
{
    (void)run;
    *value = element(rank, i);
    return rank == 0;
}

const struct row floor_rows[] = {
    {"floor-latency", with_ring, ping_pong, NULL},
    {"floor-fresh", with_ring, fresh_ping_pong, NULL},
    {"floor-exchange", with_ring, exchange, NULL},
    {"floor-alltoall", with_ring_and_own_block, all_to_all, theirs_then_own},
    {"floor-copy", one_block, copy, own},
    {"floor-socket", with_socket, socket_ping_pong, NULL},
    {0},
};
