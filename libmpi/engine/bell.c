#include "engine/bell.h"

#include <keel/os/address.h>
#include <keel/os/fence.h>
#include <keel/os/remote.h>

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAME_SIZE 64

/* What a rank tells its neighbours, before the job's first fence. */
struct resident {
    uint64_t token; /* random; names its bells */
    uint64_t token_address;
    pid_t pid;
};

struct directory {
    atomic_bool relies_on_heavy_fences; /* some rank does */
    struct resident residents[];
};

static struct directory *directory;
static struct keel_sleeper *sleepers;
static int own_rank;
static uint64_t own_token;
static int sockets[BELL_COUNT] = {-1, -1};

static void name_bell(char name[NAME_SIZE], uint64_t token, enum bell bell)
{
    snprintf(name, NAME_SIZE, "keel-bell-%016" PRIx64 "-%d", token, (int)bell);
}

static socklen_t address_of(int local_rank, enum bell bell, struct sockaddr_un *address)
{
    char name[NAME_SIZE];

    name_bell(name, directory->residents[local_rank].token, bell);
    return keel_os_local_address(name, address);
}

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

static void ring(int local_rank, enum bell bell)
{
    struct sockaddr_un address;
    socklen_t length = address_of(local_rank, bell, &address);
    const struct sockaddr *to = (const struct sockaddr *)&address;

    if (sendto(sockets[bell], "", 1, MSG_NOSIGNAL, to, length) >= 0 || errno != EAGAIN)
        return;

    /* Rings that others have yet to hear fill this socket's buffer. A new one's is empty. */
    int spare = new_socket();
    if (spare >= 0) {
        sendto(spare, "", 1, MSG_NOSIGNAL, to, length);
        close(spare);
    }
}

/* Only the first of several wakers pays for the system call. */
static void wake(int local_rank)
{
    if (atomic_exchange(&sleepers[local_rank].asleep, 0))
        ring(local_rank, BELL_WAITER);
}

static void nudge(int local_rank)
{
    ring(local_rank, BELL_HELPER);
}

static void heavy_fence(void)
{
    atomic_thread_fence(memory_order_seq_cst);

    /* If only this rank is denied the call, it waits: no core holds a store back for this long. */
    if (directory->relies_on_heavy_fences && !keel_os_fence_processes())
        usleep(1000);
}

static bool read_memory(int local_rank, void *to, uint64_t from, size_t size)
{
    static bool refused;
    const struct resident *owner = &directory->residents[local_rank];
    uint64_t token = 0;

    /* The token proves that the pid means the same process here: namespaces may differ. */
    refused = refused ||
              !keel_os_read_remote(owner->pid, &token, owner->token_address, sizeof token) ||
              token != owner->token || !keel_os_read_remote(owner->pid, to, from, size);
    return !refused;
}

static void close_in_child(void)
{
    for (int bell = 0; bell < BELL_COUNT; bell++) {
        close(sockets[bell]);
        sockets[bell] = -1;
    }
}

__attribute__((destructor)) static void forget_addresses(void)
{
    char name[NAME_SIZE];

    for (int bell = 0; bell < BELL_COUNT && sockets[bell] >= 0; bell++) {
        name_bell(name, own_token, bell);
        keel_os_forget_address(name);
    }
}

static bool open_sockets(void)
{
    for (int bell = 0; bell < BELL_COUNT; bell++) {
        struct sockaddr_un address;
        socklen_t length = address_of(own_rank, bell, &address);

        sockets[bell] = new_socket();
        if (sockets[bell] < 0 || bind(sockets[bell], (struct sockaddr *)&address, length) != 0)
            return false;
    }
    errno = pthread_atfork(NULL, NULL, close_in_child);
    return errno == 0;
}

bool bells_open(const struct keel_arena *arena, struct keel_node *node, struct keel_error *error)
{
    size_t ranks = (size_t)arena->local_size;
    size_t sleepers_size = ranks * sizeof *sleepers;
    uint64_t offset =
        arena->area("bells", sleepers_size + sizeof *directory + ranks * sizeof(struct resident));

    if (!offset)
        return keel_fail(error, "the node's shared memory is full");
    if (getentropy(&own_token, sizeof own_token) != 0)
        return keel_fail(error, "cannot get random bytes: %s", strerror(errno));

    sleepers = keel_arena_at(arena, offset);
    directory = keel_arena_at(arena, offset + sleepers_size);
    own_rank = arena->local_rank;
    directory->residents[own_rank] = (struct resident){own_token, (uintptr_t)&own_token, getpid()};
    if (!open_sockets())
        return keel_fail(error, "cannot open a local socket to sleep on: %s", strerror(errno));

    *node = (struct keel_node){
        .size = sizeof *node,
        .arena = arena,
        .needs_fence = !keel_os_allow_fences(),
        .heavy_fence = heavy_fence,
        .sleepers = sleepers,
        .ring = wake,
        .nudge = nudge,
        .read_memory = read_memory,
    };
    if (!node->needs_fence && ranks > 1)
        directory->relies_on_heavy_fences = true;
    return true;
}

int bell_descriptor(enum bell bell)
{
    return sockets[bell];
}

void bell_ring(enum bell bell)
{
    ring(own_rank, bell);
}

void bell_drain(enum bell bell)
{
    char byte;

    while (recv(sockets[bell], &byte, 1, 0) >= 0)
        continue;
}

void bell_expect(bool expected)
{
    atomic_store(&sleepers[own_rank].asleep, expected);
}

bool bell_is_expected(void)
{
    return sleepers[own_rank].asleep;
}
