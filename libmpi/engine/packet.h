/* What engines say to each other.
 *
 * A short message is one WHOLE packet. Any other is an OFFER, whose first bytes follow unasked in
 * PUSH packets as far as credit allows. The receiver fetches the rest, or asks for it with a GRANT,
 * and says TAKEN at the end. Both ends count WHOLE and OFFER packets, which numbers the messages.
 */
#ifndef KEEL_ENGINE_PACKET_H
#define KEEL_ENGINE_PACKET_H

#include "base/compiler.h"
#include "engine/index.h"

#include <keel/transport.h>

#include <string.h>

/* The comments give the header's words, and then the payload. */
enum packet_kind {
    PACKET_WHOLE,    /* envelope; the message */
    PACKET_OFFER,    /* envelope; struct offer */
    PACKET_PUSH,     /* nothing; more of the latest offer */
    PACKET_GRANT,    /* message number; struct grant */
    PACKET_DATA,     /* message number, offset; granted bytes */
    PACKET_PUT,      /* message number, size of granted bytes that have been put in place */
    PACKET_TAKEN,    /* message number */
    PACKET_RECALL,   /* envelope; message number */
    PACKET_RECALLED, /* message number, whether it was dropped unmatched */
    PACKET_CREDIT,   /* bytes */
};

/* On an unordered transport, a label also holds the packet's place in line. */
#define LABEL_KIND_BITS 8
#define LABEL_NUMBERED (UINT32_C(1) << 30)
#define LABEL_NUMBERS (UINT32_C(1) << 22)

/* A key is only good on the transport that made it. It ends its packet, cut to its size. */
struct passport {
    uint64_t transport;
    struct keel_key key;
};

struct offer {
    uint64_t size;
    uint64_t pushed;
    bool charged;    /* it used credit */
    bool confirm;    /* the sender waits for TAKEN */
    bool contiguous; /* the sender could send in bulk */
    struct passport passport;
};

/* Asks for the bytes from the last that was sent up to `end`. */
struct grant {
    uint64_t end;
    bool bulk;
    struct passport passport; /* where to put them, if anywhere */
};

/* How much of an offer or a grant travels. */
#define SIZE_ON_WIRE(packet)                                                                       \
    ((size_t)((packet)->passport.key.bytes - (unsigned char *)(packet)) +                          \
     (packet)->passport.key.size)

/* The credit that a message uses: what keeping it costs its receiver. */
static inline size_t message_cost(size_t payload)
{
    return 256 + payload;
}

static inline struct keel_header header_of(struct envelope envelope)
{
    struct keel_header header;

    memcpy(&header, &envelope, sizeof header);
    return header;
}

static inline struct envelope envelope_of(struct keel_header header)
{
    struct envelope envelope;

    memcpy(&envelope, &header, sizeof envelope);
    return envelope;
}

static inline struct keel_header header_with(uint64_t first, uint64_t second)
{
    return (struct keel_header){{first, second}};
}

COLD bool packet_taken_unusually(enum keel_result result);

/* Whether a transport's result means that it took a packet. */
static inline bool packet_taken(enum keel_result result)
{
    return likely(result == KEEL_DONE) || packet_taken_unusually(result);
}

#endif
