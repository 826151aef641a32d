/* What the fabric transports share. This folder is a whole transport but for its `driver`, which
 * each plugin defines, and which holds every call to its library. */
#ifndef KEEL_FABRIC_H
#define KEEL_FABRIC_H

#include <keel/transport.h>

#include <signal.h>
#include <sys/queue.h>

#define KB ((size_t)1024)
#define MILLISECOND INT64_C(1000000)

/* What travels ahead of a payload. */
struct frame {
    uint32_t label;  /* the host's, or SIGNAL and an enum signal */
    uint32_t origin; /* the sender's rank and the low bits of its count, under the job's mask */
    struct keel_header header;
    char payload[];
};

/* A library that has tags carries the label and the origin in one. The shortest messages then fit
 * the cache line that it sends anyway. No packet's tag has the bit BULK_TAG. */
#define TAG_SIZE offsetof(struct frame, header)
#define BULK_TAG (UINT64_C(1) << 63)

/* Marks the transport's own packets. A driver completes these only once they have left. */
#define SIGNAL KEEL_MORE

/* The first member of all that a library works on, and so what it is given as a context. */
struct operation {
    void *scratch[8]; /* the driver's, or its library's */
    enum {
        PARCEL,
        SLOT,
        TRANSFER
    } kind;
    struct keel_link *link; /* NULL for a slot */
};

/* Room for a packet on its way out. */
struct parcel {
    struct operation operation;
    struct frame *frame;
    size_t size; /* with the frame */
    SLIST_ENTRY(parcel) entry;
};

/* Room for a packet on its way in, of the transport's `packet_size`. */
struct slot {
    struct operation operation;
    struct frame *frame;
    size_t size;
    bool is_filled;
};

static inline void fill_slot(struct slot *slot, size_t size)
{
    slot->size = size;
    slot->is_filled = true;
}

static inline uint64_t tag_of_parcel(const struct parcel *parcel)
{
    return (uint64_t)parcel->frame->origin << 32 | parcel->frame->label;
}

static inline void fill_tagged_slot(struct slot *slot, uint64_t tag, size_t size)
{
    slot->frame->origin = (uint32_t)(tag >> 32);
    slot->frame->label = (uint32_t)tag;
    fill_slot(slot, TAG_SIZE + size);
}

/* A user's buffer that moves in place, one piece at a time. */
struct transfer {
    struct operation operation;
    enum {
        GET,
        PUT,
        BULK_RECEIVE,
        BULK_SEND
    } way;
    char *address;
    size_t piece;
    uint64_t place; /* the piece's offset under the key, or the bulk's id */
    struct keel_key key;
    void *handle; /* the driver's, from `prepare` to `release` */

    size_t left;
    struct keel_ticket *ticket;
    STAILQ_ENTRY(transfer) entry;
};

/* How a key's bytes begin. */
struct region_key {
    uint64_t base;
    uint64_t key;
    void *region; /* for its owner */
};

/* A driver's own link begins with this. */
struct keel_link {
    struct keel_transport *transport;
    struct keel_peer *peer;
    int rank;

    /* Whether a packet may leave: the link is attached, the peer has our address, and it is not
     * lost. */
    bool is_open;
    bool is_attached;
    void *address; /* NULL until the host or the peer has given it */
    char *loss;

    uint64_t sent; /* the host's packets alone */
    uint64_t received;
    int parcels;
    int transfers;

    /* For contact.c. */
    struct contact {
        unsigned owed; /* a bit for each enum signal */
        uint64_t asked;
        uint64_t confirmed;
        uint64_t to_confirm;

        bool has_said_farewell;
        uint64_t sent_at_farewell;
        bool has_heard_farewell;
        uint64_t received_at_farewell;
        uint64_t sent_at_hearing;
        bool awaits_dismissal;
        bool is_dismissed;
        uint64_t received_at_dismissal;

        uint64_t received_at_tick;
        int64_t silent_ticks;
    } contact;

    SLIST_ENTRY(keel_link) entry;
};

/* A driver's own transport begins with this. */
struct keel_transport {
    const struct keel_transport_host *host;
    uint32_t mask;
    struct keel_link **links; /* by rank */
    size_t link_capacity;
    SLIST_HEAD(, keel_link) all_links;

    /* The driver's `open` sets these, and then calls make_buffers. */
    size_t packet_size; /* with the frame */
    size_t slot_count;
    size_t piece_limit;

    /* One block, which the driver may register. */
    char *buffers;
    size_t buffers_size;
    struct parcel *parcels;
    SLIST_HEAD(, parcel) spare_parcels;
    struct slot *slots;
    size_t slots_posted; /* these two never wrap */
    size_t slots_read;

    STAILQ_HEAD(, transfer) waiting_transfers;
    bool has_refused;
    bool has_business; /* some link may owe a signal */
    unsigned idle_rounds;
    int64_t last_tick;
    int64_t ticks_since_drain;

    struct keel_transport_traits traits;
};

/* How many parcels there are, and how many of them one link may hold. */
#define PARCELS 128
#define PARCELS_PER_LINK 32

struct driver {
    const char *name;
    size_t transport_size;
    size_t link_size;

    /* Fills in the transport's traits: the address, `eager_limit`, and any flags and descriptor.
     * `close` follows a failure too. */
    bool (*open)(struct keel_transport *transport, struct keel_error *error);
    void (*close)(struct keel_transport *transport);

    /* Optional. Whether an address is on the same kind of network. */
    bool (*reaches)(const struct keel_transport *transport, const void *address, size_t size);

    /* Optional. Begins to connect to the link's address. False after lose_link. */
    bool (*attach)(struct keel_link *link);
    void (*detach)(struct keel_link *link); /* optional; before `close` */

    /* Each gives KEEL_PENDING, and later calls operation_ended; or KEEL_RETRY; or KEEL_FAILED,
     * after lose_link. `transmit` and `move` may also give KEEL_DONE. */
    enum keel_result (*transmit)(struct parcel *parcel);
    enum keel_result (*move)(struct transfer *transfer);

    /* Optional, for a library that fills receives in the order of their posting. Such slots are
     * posted and read for the driver, which only calls fill_slot. False if it must be retried. */
    bool (*post)(struct keel_transport *transport, struct slot *slot);

    /* Says whether anything has happened. */
    bool (*poll)(struct keel_transport *transport);
    bool (*arm)(struct keel_transport *transport); /* optional */

    /* For a library that blocks when a peer's queue is full: how many packets may be unconfirmed.
     */
    unsigned window;

    /* Whether `move` knows BULK_RECEIVE and BULK_SEND. */
    bool has_bulk;

    /* Optional, all four or none: then `move` knows GET and PUT. `prepare` may decline. */
    void (*expose)(struct keel_link *link, const struct keel_buffer *buffer, struct keel_key *key);
    void (*conceal)(struct keel_link *link, const struct keel_key *key);
    bool (*prepare)(struct transfer *transfer, size_t size);
    void (*release)(struct transfer *transfer);
};

extern const struct driver driver;
extern const struct keel_host *services;

/* For drivers. */

bool make_buffers(struct keel_transport *transport, struct keel_error *error);
void publish_address(struct keel_transport *transport, const void *address, size_t size);

/* NULL if the job has no such rank, or after a failure. */
struct keel_link *link_to(struct keel_transport *transport, int rank);

/* Takes note of a peer's address. False after lose_link. */
bool learn_address(struct keel_link *link, const void *address, size_t size);
bool attach_link(struct keel_link *link);

/* Only within `poll`. As the host's `deliver`, it says whether more packets are welcome. */
bool frame_arrived(struct keel_transport *transport, const void *bytes, size_t size);

/* Only within `poll`, for a parcel or a transfer; after lose_link, if it has failed. */
void operation_ended(struct operation *operation);

/* Ends the job with this reason, unless the peer has taken its leave. Gives KEEL_FAILED. */
__attribute__((format(printf, 2, 3), cold)) enum keel_result lose_link(struct keel_link *link,
                                                                       const char *format, ...);

bool some_peer_may_have_ended(const struct keel_transport *transport);

/* Ends the job. */
__attribute__((format(printf, 2, 3), cold)) void lose_fabric(struct keel_transport *transport,
                                                             const char *format, ...);

uint64_t tag_of_bulk(const struct transfer *transfer);

void write_key(struct keel_key *key, struct region_key contents);
struct region_key read_key(const struct keel_key *key);

/* Gives the mask to restore. A thread that is started meanwhile takes no signal. */
sigset_t block_signals(void);

int64_t time_now(void);

#endif
