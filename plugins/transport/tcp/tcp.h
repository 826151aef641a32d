/* The state of the tcp transport, and what its parts do for each other. */
#ifndef KEEL_TCP_H
#define KEEL_TCP_H

#include "address.h"
#include "wire.h"

#include <sys/queue.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* Retries and deadlines are counted in ticks, so time for which a process is stopped is not. */
#define TICK_MS 50

/* Copying more than this costs more than another read, straight into its place. */
#define STAGING_SIZE ((size_t)20 << 10)

/* Anything that the transport waits for. */
struct watched {
    int descriptor; /* -1 if there is none */
    void (*ready)(struct keel_transport *transport, struct watched *watched, uint32_t events);
};

/* A connection that is not part of a stream yet. */
struct handshake {
    struct watched watched;
    struct keel_link *link; /* of one that this end dialed */
    enum {
        CONNECTING,
        AWAITS_HELLO,
        AWAITS_CHALLENGE,
        AWAITS_PROOF,
        AWAITS_VERDICT
    } stage;
    int address;
    int ticks;

    struct hello hello;
    struct challenge challenge;
    struct proof proof;
    struct position verdict;
    size_t filled; /* of the one that it awaits */

    TAILQ_ENTRY(handshake) entry;
};

TAILQ_HEAD(handshakes, handshake);

/* A stretch of the outgoing stream, kept until it is acknowledged. */
struct piece {
    uint64_t start;
    size_t size;
    size_t capacity;
    char *bytes;
    struct keel_ticket *ticket; /* of a bulk send, whose bytes are the user's */
    STAILQ_ENTRY(piece) entry;
};

STAILQ_HEAD(pieces, piece);

/* Positions in the stream. */
struct outflow {
    uint64_t acknowledged;
    uint64_t written;
    uint64_t end;
    uint64_t end_of_data; /* frames after this are of no use to the host */

    struct pieces pieces;
    struct piece *writing; /* none before it has unwritten bytes; NULL for the first */
    struct piece *last;
    size_t copied; /* the capacity of the pieces that are not the user's */

    bool is_blocked; /* by the socket */
    bool is_held;
    uint64_t latest_burst; /* the round in which it last wrote */
    SLIST_ENTRY(keel_link) held_entry;
};

struct bulk_receive {
    uint64_t id;
    struct keel_buffer buffer;
    struct keel_ticket *ticket;
    TAILQ_ENTRY(bulk_receive) entry;
};

struct inflow {
    uint64_t received;
    uint64_t reported;
    bool owes_report;

    /* Where the rest of an unfinished header, payload or bulk transfer goes. */
    enum {
        BETWEEN_FRAMES,
        IN_HEADER,
        IN_PAYLOAD,
        IN_BULK
    } stage;
    char *to;
    size_t missing;

    struct frame frame;
    char *payload;
    bool owns_payload;
    struct bulk_receive *bulk;
    TAILQ_HEAD(, bulk_receive) bulks;
};

struct dialing {
    bool is_active;
    int next_address;
    int working_address; /* -1 until one has worked */
    int round_ticks;
    int64_t failing_ticks;
    struct handshakes attempts;
    int errors[ADDRESS_LIMIT + 1];
    LIST_ENTRY(keel_link) entry;
};

struct keel_link {
    struct watched connection;
    struct keel_transport *transport;
    struct keel_peer *peer;
    struct outflow out;
    struct inflow in;

    uint64_t ballot;  /* the highest that it has issued or seen */
    bool may_be_gone; /* the latest frame was a farewell */
    bool is_gone;

    struct whereabouts *whereabouts; /* NULL until the host connects */
    struct dialing dialing;

    struct keel_process process; /* the key; its padding is zero */
    UT_hash_handle hh;
};

struct keel_transport {
    const struct keel_transport_host *host;
    const struct keel_host *services;
    struct whereabouts whereabouts;
    int64_t outage_ms;

    int epoll;
    struct watched listener;
    struct watched timer;
    bool is_ticking;
    uint64_t round; /* counts calls of progress */

    struct keel_link *links;
    struct keel_link *busiest; /* read without asking epoll first */
    SLIST_HEAD(, keel_link) held;
    LIST_HEAD(, keel_link) dialing;
    struct handshakes strangers; /* accepted, oldest first */
    size_t stranger_count;
    struct handshakes finished; /* freed once no event can name them */
    bool is_draining;

    struct pieces spare_pieces[2];
    size_t spare_counts[2];
    char staging[STAGING_SIZE];
};

/* events.c */
bool events_open(struct keel_transport *transport);
bool watch(struct keel_transport *transport, struct watched *watched, uint32_t events);
void unwatch(struct keel_transport *transport, struct watched *watched);
void keep_ticking(struct keel_transport *transport);
bool handle_events(struct keel_transport *transport);

/* handshake.c */

/* Takes over the descriptor. NULL, with errno set, on failure. */
struct handshake *handshake_new(struct keel_transport *transport, struct handshakes *list,
                                struct watched watched, uint32_t events);
void handshake_end(struct keel_transport *transport, struct handshakes *list,
                   struct handshake *handshake);

/* These give 0 or an errno value; EAGAIN while a message is incomplete. */
int handshake_read(struct handshake *handshake, void *message, size_t size);
int handshake_write(const struct handshake *handshake, const void *message, size_t size);

enum signer {
    BY_DIALER,
    BY_LISTENER
};
void seal(const struct handshake *handshake, enum signer signer, const unsigned char *secret,
          unsigned char result[SEAL_SIZE]);
bool is_sealed(const struct handshake *handshake, enum signer signer, const unsigned char *secret,
               const unsigned char given[SEAL_SIZE]);

/* accept.c */
bool listen_within(struct keel_transport *transport, const char *ports, struct keel_error *error);
void age_strangers(struct keel_transport *transport);

/* dial.c */
void dial(struct keel_link *link);
void stop_dialing(struct keel_link *link);
void dial_tick(struct keel_link *link);

/* link.c */
struct keel_link *link_to(struct keel_transport *transport, struct keel_process process);

/* Goes on with the stream on the handshake's connection, from what the peer has received. */
void link_resume(struct keel_link *link, struct handshake *handshake, uint64_t received);

/* Closes the connection, if there is one; link_break then dials if anything is at stake. */
void link_hang_up(struct keel_link *link);
void link_break(struct keel_link *link, int error);

__attribute__((format(printf, 2, 3))) void link_fail(struct keel_link *link, const char *format,
                                                     ...);

/* outflow.c */
enum keel_result tcp_send(struct keel_link *link, uint32_t label, struct keel_header header,
                          const void *payload, size_t size);
enum keel_result tcp_bulk_send(struct keel_link *link, uint64_t id,
                               const struct keel_buffer *buffer, struct keel_ticket *ticket);
void send_signal(struct keel_link *link, enum frame_kind kind);
void write_out(struct keel_link *link);
bool write_held(struct keel_transport *transport);
void acknowledge(struct keel_link *link, uint64_t position);

static inline bool has_data_at_stake(const struct keel_link *link)
{
    return link->out.acknowledged < link->out.end_of_data && !link->is_gone;
}

static inline bool leads_to_other_job(const struct keel_link *link)
{
    return link->process.job != link->transport->host->self.job;
}

/* inflow.c */
enum keel_result tcp_bulk_receive(struct keel_link *link, uint64_t id,
                                  const struct keel_buffer *buffer, struct keel_ticket *ticket);
bool read_in(struct keel_link *link);

/* Takes bytes of the stream. False if they are not frames. */
bool take_bytes(struct keel_link *link, const char *bytes, size_t size);

#endif
