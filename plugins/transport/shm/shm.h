/* The state of one process's end of the shm transport. */
#ifndef KEEL_SHM_H
#define KEEL_SHM_H

#include "ring.h"

#include <keel/courier.h>

#include <sys/queue.h>

/* How many rings a receiver polls. The others cost it nothing until their sender knocks. */
#define POLLED_LIMIT 8

#define MAPPING_LIMIT 64

/* A piece of the sender's pool. A link fills it with payloads, and then it waits to be consumed. */
struct chunk {
    uint64_t offset;
    size_t used;
    uint64_t free_after; /* this many of the link's lines */
    STAILQ_ENTRY(chunk) entry;
};

struct pool {
    size_t chunk_size;
    size_t chunk_count;
    size_t quota; /* chunks that one link may hold */
    struct chunk *chunks;
    STAILQ_HEAD(, chunk) free;
    LIST_HEAD(, keel_link) holders;
};

#define LARGEST_CHUNK ((size_t)32 << 10)

/* Each grade of shuttle is twice as large as the one before, and the last is as large as a chunk.
 */
#define SHUTTLE_GRADES 6
#define SMALLEST_SHUTTLE (LARGEST_CHUNK >> (SHUTTLE_GRADES - 1))

/* A link's shuttles of one grade. Each spare one begins with the offset of the next. */
struct shuttles {
    uint64_t first_spare;
    uint8_t earned;
    uint8_t made;
};

struct keel_link {
    struct place place;
    struct line *clear_until; /* a short packet before this line needs no further checks */
    uint64_t room_until;      /* lines up to this count are known to be free */
    const struct keel_node *node;
    const struct keel_sleeper *sleeper;
    int receiver;
    int further_lines; /* in the latest packet */
    bool refused;

    struct keel_transport *transport;
    struct mailbox mailbox;

    struct shuttles shuttles[SHUTTLE_GRADES];
    struct keel_courier courier;
    struct pooled reserved; /* its size is 0 if the room is in the ring */
    struct chunk *filling;
    size_t chunks_held;
    STAILQ_HEAD(, chunk) chunks;
    LIST_ENTRY(keel_link) holder_entry;

    /* For each line, whether payload lies where a stamp would. */
    bool holds_payload[];
};

/* The receiving end of a ring. */
struct inlet {
    struct place place;
    struct keel_peer *peer;
    uint64_t lines_at_review;
    int followers;     /* how many packets came right behind the first, last time */
    int further_lines; /* in the latest packet */
    int sender;
};

/* A peer's segment that this process has mapped. */
struct mapping {
    uint64_t segment;
    size_t size;
    char *address;
    uint64_t last_use;
};

struct keel_transport {
    size_t polled_count;
    struct inlet *polled[POLLED_LIMIT];
    struct mailbox mailbox;
    size_t knock_words;
    unsigned knocks_since_review;

    const struct keel_transport_host *host;
    const struct keel_arena *arena;
    uint64_t node_token;
    uint64_t mailboxes;
    size_t ring_lines;

    /* By local rank. */
    struct keel_link **links;
    struct inlet *inlets;

    struct pool pool;
    size_t shuttle_budget; /* in bytes */
    struct mapping mappings[MAPPING_LIMIT];
    uint64_t mapping_uses;
};

/* send.c */
enum keel_result shm_send(struct keel_link *link, uint32_t label, struct keel_header header,
                          const void *payload, size_t size);
void *shm_reserve(struct keel_link *link, size_t *size);
enum keel_result shm_commit(struct keel_link *link, uint32_t label, struct keel_header header,
                            size_t size);
bool shm_arm(struct keel_transport *transport);

/* receive.c */
bool shm_progress(struct keel_transport *transport);

/* pool.c */
void pool_plan(struct pool *pool, size_t size, int ranks);

/* Room in the link's `filling` chunk, or NULL. */
void *pool_reserve(struct keel_link *link, size_t size);

/* Takes that room for a packet that is about to be sent, and gives its offset in the arena. */
uint64_t pool_commit(struct keel_link *link, size_t size);

/* shuttle.c */

/* The least grade that holds a payload, which is not empty. */
unsigned shuttle_grade(size_t size);

/* The offset of a shuttle for the link's next packet, or 0. */
uint64_t shuttle_take(struct keel_link *link, unsigned grade);

/* These follow the delivery of a payload from the link's peer: in a shuttle, and in its pool. */
void shuttle_keep(struct keel_link *link, unsigned grade, uint64_t shuttle);
void shuttle_earn(struct keel_link *link, unsigned grade);

/* direct.c */
void shm_expose(struct keel_link *link, const struct keel_buffer *buffer, struct keel_key *key);
enum keel_result shm_get(struct keel_link *link, const struct keel_buffer *to,
                         const struct keel_key *from, size_t offset, struct keel_ticket *ticket);
enum keel_result shm_put(struct keel_link *link, const struct keel_buffer *from,
                         const struct keel_key *to, size_t offset, struct keel_ticket *ticket);
void unmap_segments(struct keel_transport *transport);

#endif
