/* What goes over a connection, in the hosts' own byte order.
 *
 * Two ranks share one stream of frames in each direction, which outlives any connection. A new
 * connection begins with a hello, a challenge, a proof and a verdict, in which both ends show that
 * they know the secret, and say how much of the other's stream they have; it goes on from there. */
#ifndef KEEL_TCP_WIRE_H
#define KEEL_TCP_WIRE_H

#include <keel/transport.h>

#define WIRE_MAGIC UINT64_C(0x313063746c65656b) /* "keeltc01" */
#define PAYLOAD_LIMIT ((size_t)512 << 10)
#define NONCE_SIZE 16
#define SEAL_SIZE 32

struct hello {
    uint64_t magic;
    uint64_t dialer_job;
    uint64_t listener_job;
    int32_t dialer_rank;
    int32_t listener_rank;
    unsigned char nonce[NONCE_SIZE];
};

struct challenge {
    unsigned char nonce[NONCE_SIZE];
    unsigned char seal[SEAL_SIZE];
};

/* Both ends may dial at once, and an old attempt may turn up late: the highest ballot wins. A
 * verdict repeats the ballot, or refuses it with 0. */
struct position {
    uint64_t ballot;
    uint64_t received;
};

struct proof {
    unsigned char seal[SEAL_SIZE];
    struct position position;
};

enum frame_kind {
    FRAME_PACKET,
    FRAME_BULK, /* the header is an id and a size, and that many bytes follow */
    FRAME_ACK,
    FRAME_FAREWELL, /* "acknowledge this now; I may not answer again" */
};

struct frame {
    uint64_t received; /* of the other stream, when this was written */
    uint32_t label;
    uint32_t kind : 8;
    uint32_t size : 24; /* of a packet's payload */
    struct keel_header header;
};

#endif
