#include "rank/handout.h"

#include "common/arena_file.h"
#include "common/local_socket.h"
#include "common/placement.h"

#include <keel/os/address.h>

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool open_handout(struct handout *handout, struct keel_error *error)
{
    uint64_t random;

    if (getentropy(&random, sizeof random) != 0)
        return keel_fail(error, "cannot get random bytes: %s", strerror(errno));
    snprintf(handout->address, sizeof handout->address, "keel-node-%016" PRIx64, random);

    handout->listener = listen_locally(handout->address, handout->local_size);
    return handout->listener >= 0 ||
           keel_fail(error, "cannot open a local socket: %s", strerror(errno));
}

static struct seat own_seat(void)
{
    struct seat seat = {.current = keel_os_current_cpu()};

    keel_os_allowed_cpus(&seat.allowed);
    return seat;
}

static bool receive_all(int connection, void *data, size_t size, int *passed)
{
    for (size_t done = 0; done < size;) {
        ssize_t more = receive_with_file(connection, (char *)data + done, size - done, 0, passed);

        if (more == 0)
            errno = ECONNRESET;
        if (more <= 0 && errno != EINTR)
            return false;
        done += more > 0 ? (size_t)more : 0;
    }
    return true;
}

static bool is_sound(const struct seat *seat)
{
    return seat->current < KEEL_CPU_LIMIT && seat->allowed.end >= 0 &&
           seat->allowed.end <= KEEL_CPU_LIMIT;
}

/* Gives the connection of the next rank to come, or -1 and errno. Strangers are turned away. */
static int admit(int listener, struct seat *seat)
{
    for (;;) {
        int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        int unused = -1;

        if (connection < 0 && errno != EINTR && errno != ECONNABORTED)
            return -1;
        if (connection < 0)
            continue;

        if (keel_os_peer_is_same_user(connection) &&
            receive_all(connection, seat, sizeof *seat, &unused) && is_sound(seat))
            return connection;
        close(connection);
    }
}

/* The launcher has decided which CPUs are this job's. */
static bool claim_any(int cpu)
{
    (void)cpu;
    return true;
}

static bool serve_ranks(const struct handout *handout, int file, struct seat *seats,
                        int *connections, struct seating *seating)
{
    struct machine machine = {keel_os_cpu_quota(), keel_os_core_of, claim_any};
    int count = 1;

    seats[0] = own_seat();
    while (count < handout->local_size &&
           (connections[count] = admit(handout->listener, &seats[count])) >= 0)
        count++;

    bool is_served = count == handout->local_size;
    if (is_served) {
        seating->crowding = place_ranks(seats, count, &machine);
        seating->cpu = seats[0].chosen;
    }

    for (int index = 1; index < count; index++) {
        struct seating theirs = {seating->crowding, seats[index].chosen};

        is_served = is_served && send_with_file(connections[index], &theirs, sizeof theirs, file) ==
                                     (ssize_t)sizeof theirs;
        close(connections[index]);
    }
    return is_served;
}

int hand_out_arena(const struct handout *handout, struct seating *seating, struct keel_error *error)
{
    struct seat *seats = calloc((size_t)handout->local_size, sizeof *seats);
    int *connections = calloc((size_t)handout->local_size, sizeof *connections);
    int file = create_arena_file(handout->local_size, error);

    if (file >= 0 &&
        !(seats && connections && serve_ranks(handout, file, seats, connections, seating))) {
        keel_fail(error, "cannot share memory with the node's other ranks: %s", strerror(errno));
        close(file);
        file = -1;
    }

    close(handout->listener);
    keel_os_forget_address(handout->address);
    free(connections);
    free(seats);
    return file;
}

int collect_arena(struct handout *handout, struct seating *seating, struct keel_error *error)
{
    struct seat seat = own_seat();
    int file = -1;

    handout->address[sizeof handout->address - 1] = '\0';
    int connection = connect_locally(handout->address);

    errno = connection < 0 ? errno : EACCES;
    if (connection < 0 || !keel_os_peer_is_same_user(connection) ||
        send(connection, &seat, sizeof seat, MSG_NOSIGNAL) != (ssize_t)sizeof seat ||
        !receive_all(connection, seating, sizeof *seating, &file) || file < 0)
        keel_fail(error,
                  "cannot get the node's shared memory from its lowest rank: %s; the ranks of a "
                  "node must have one user and one network namespace",
                  strerror(errno));

    if (connection >= 0)
        close(connection);
    return above_standard_streams(file);
}
