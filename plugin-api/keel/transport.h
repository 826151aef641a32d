/* Transports move packets between processes. Matching, protocols and flow control are the host's.
 *
 * Delivery is reliable. No call blocks, and the host never makes two calls at once, though they
 * may come from different threads. A transport calls `deliver` and `complete` only from within
 * `progress`, which is never re-entered; those upcalls may call any of its other operations. */
#ifndef KEEL_TRANSPORT_H
#define KEEL_TRANSPORT_H

#include <keel/node.h>

#define KEEL_ADDRESS_LIMIT 1024
#define KEEL_SECRET_SIZE 32
#define KEEL_MEMORY_KEY_LIMIT 248

/* Every transport takes payloads of this size in one packet. */
#define KEEL_LEAST_PAYLOAD 384

struct keel_transport; /* the plugin's: an open transport */
struct keel_link;      /* the plugin's: the way to one peer */
struct keel_peer;      /* the host's: another process */
struct keel_ticket;    /* the host's: a transfer under way */

/* A packet is a label, a header and a payload, none of which mean anything to the transport. But
 * this bit of the label, which is not delivered, says that the packet may be held back until the
 * next `progress` or the next packet without it, since more may follow. */
#define KEEL_MORE (UINT32_C(1) << 31)

struct keel_header {
    uint64_t words[2];
};

enum keel_memory {
    KEEL_HOST_MEMORY,
};

struct keel_buffer {
    void *address;
    size_t size;
    enum keel_memory memory;

    /* The arena's segment that holds it, if there is one, and where this process has that. */
    uint64_t segment;
    void *segment_address;
    size_t segment_size;
};

/* How good a way `get` and `put` are to move an exposed buffer. */
enum keel_access {
    KEEL_ACCESS_NONE,
    KEEL_ACCESS_SLOW,   /* `get` alone, never pending; for when the owner does not answer */
    KEEL_ACCESS_MAPPED, /* one copy by the caller, never pending; both ends may share the work */
    KEEL_ACCESS_DEVICE, /* better than packets */
};

/* What a peer needs to reach an exposed buffer. Only `size` of the bytes travel. */
struct keel_key {
    uint32_t access;
    uint32_t size;
    unsigned char bytes[KEEL_MEMORY_KEY_LIMIT];
};

struct keel_transport_host {
    size_t size;

    struct keel_process self;
    const struct keel_node *node;

    /* KEEL_SECRET_SIZE bytes that no outsider knows, but the given process does; or NULL if there
     * is no such process to talk to. */
    const unsigned char *(*secret)(struct keel_process process);

    /* The host's name for a process that has sent something. */
    struct keel_peer *(*peer)(struct keel_process process);

    /* Hands over a packet, whose payload need last only for the call. A result of false says that
     * the caller has what it waited for, so that further packets are best left for later. */
    bool (*deliver)(struct keel_peer *from, uint32_t label, struct keel_header header,
                    const void *payload, size_t size);

    /* Ends a transfer that was pending. */
    void (*complete)(struct keel_ticket *ticket);

    /* Gives up on a peer, or on all for NULL. The reason is a sentence for the user. Any operation
     * may call it. */
    void (*fail)(struct keel_peer *peer, const char *reason);

    /* KEEL_SECRET_SIZE bytes that a process of another job must know to reach this one, and that
     * its own `secret` gives for this one. NULL while no other job is expected. */
    const unsigned char *door_secret;

    /* Says that a process of another job has been found to have ended, after its `drain`. */
    void (*part)(struct keel_peer *peer);

    /* The user has named the transport, so it should run on whatever it can. Otherwise one that is
     * for special hardware should not open without that. */
    bool is_named;

    /* Says where a packet's payload is wanted, or gives NULL. It saves a copy for a transport that
     * keeps order, and has label and header before the payload. Given a place, the transport must
     * put the payload there, and deliver it from there as that peer's next packet. */
    void *(*place)(struct keel_peer *from, uint32_t label, struct keel_header header, size_t size);
};

/* What an open transport tells of itself. The host zeroes it first, but for the descriptor. */
struct keel_transport_traits {
    size_t size;

    /* The largest payload. A message of up to `whole_size` goes in one packet; a longer one in
     * several, each as large as its length makes worthwhile. */
    size_t payload_limit;
    size_t whole_size;

    /* A longer message than this waits for its receive. */
    size_t eager_limit;

    bool unordered;       /* packets to one peer may overtake each other */
    bool costly_progress; /* it makes a system call, so it is not for every turn of a spin */

    /* Readable when `progress` has work, or -1. A rank that is computing answers it too. */
    int descriptor;

    /* What peers give to `connect`. At least one byte. */
    size_t address_size;
    unsigned char address[KEEL_ADDRESS_LIMIT];

    /* It has no descriptor, or one that tells of work only after `arm`, or it keeps time by being
     * called. The host then makes progress every few milliseconds while the rank computes, and ten
     * times a second while it sleeps. */
    bool needs_polling;

    bool own_job_only; /* it reaches no process of another job */
};

struct keel_transport_operations {
    size_t size;

    /* NULL, with the reason, if it cannot run here. `host` outlives the transport. */
    struct keel_transport *(*open)(const struct keel_transport_host *host,
                                   struct keel_transport_traits *traits, struct keel_error *error);
    void (*close)(struct keel_transport *transport);

    /* Gives the link to a process, the same one if asked twice, or NULL if this transport does not
     * reach that address. Both ends must judge alike. The real connection may come later. */
    struct keel_link *(*connect)(struct keel_transport *transport, struct keel_process process,
                                 const void *address, size_t address_size);

    /* Copies a packet out: KEEL_DONE; KEEL_PENDING if it is taken, but leaves only with a later
     * `progress`; or KEEL_RETRY. A payload above KEEL_LEAST_PAYLOAD may be refused for ever, but
     * only by a transport that has `reserve`. */
    enum keel_result (*send)(struct keel_link *link, uint32_t label, struct keel_header header,
                             const void *payload, size_t size);

    /* Delivers what has arrived, a bounded amount of it, and sends what was held. Says whether it
     * did anything. */
    bool (*progress)(struct keel_transport *transport);

    /* The rest is optional. */

    /* Gives up a link that neither end will use again. */
    void (*disconnect)(struct keel_link *link);

    /* Room for a payload, in the transport's own memory, or NULL to retry. It may lower `*size`,
     * though not to 0. The next call is `commit`, which sends as `send` does, but cannot refuse;
     * or else the room is forgotten. */
    void *(*reserve)(struct keel_link *link, size_t *size);
    enum keel_result (*commit)(struct keel_link *link, uint32_t label, struct keel_header header,
                               size_t size);

    /* The host is about to sleep. After a true result, whatever gives `progress` work or ends a
     * KEEL_RETRY must either call keel_wake or make the transport's descriptor readable. A false
     * result, or no `arm` at all, makes the host look again within a millisecond. */
    bool (*arm)(struct keel_transport *transport);

    /* The process may end soon, or may stop calling for long. After `drain`, the host makes
     * progress until `is_drained` says that everything sent so far would arrive all the same. */
    void (*drain)(struct keel_transport *transport);
    bool (*is_drained)(struct keel_transport *transport);

    /* Asks the peer to make progress even if it is computing. */
    void (*nudge)(struct keel_link *link);

    /* Moves a buffer in place. The receive is posted before the send with its id begins. Each gives
     * KEEL_DONE or KEEL_PENDING; a receive may also decline, with KEEL_FAILED. */
    enum keel_result (*bulk_receive)(struct keel_link *link, uint64_t id,
                                     const struct keel_buffer *buffer, struct keel_ticket *ticket);
    enum keel_result (*bulk_send)(struct keel_link *link, uint64_t id,
                                  const struct keel_buffer *buffer, struct keel_ticket *ticket);

    /* Registers a buffer for one peer and fills the key, whose access may stay KEEL_ACCESS_NONE.
     * `conceal`, which is optional, undoes any other outcome. */
    void (*expose)(struct keel_link *link, const struct keel_buffer *buffer, struct keel_key *key);
    void (*conceal)(struct keel_link *link, const struct keel_key *key);

    /* Copies between a local buffer and part of one that the peer has exposed: KEEL_DONE,
     * KEEL_PENDING, or KEEL_FAILED, after which the host sends packets instead. A put is complete
     * once its bytes are in place. */
    enum keel_result (*get)(struct keel_link *link, const struct keel_buffer *to,
                            const struct keel_key *from, size_t offset, struct keel_ticket *ticket);
    enum keel_result (*put)(struct keel_link *link, const struct keel_buffer *from,
                            const struct keel_key *to, size_t offset, struct keel_ticket *ticket);
};

#endif
