/* Exposing the user's buffers to a connected peer, which then copies without packets. */
#ifndef KEEL_ENGINE_PASSPORT_H
#define KEEL_ENGINE_PASSPORT_H

#include "datatype/datatype.h"
#include "engine/packet.h"
#include "engine/peer.h"

/* A member of a transfer, which a transport hands back when its part is over. */
struct keel_ticket {
    void (*end)(struct keel_ticket *ticket);
};

/* Fills `passport`, and gives a copy to revoke later, or NULL if the data cannot be exposed. */
struct passport *passport_issue(struct peer *peer, const struct data *data,
                                struct passport *passport);
void passport_revoke(struct peer *peer, struct passport *passport);

/* What a passport from the peer is worth on the link to it. */
enum keel_access passport_access(const struct peer *peer, const struct passport *passport);

/* A copy for the heap, or NULL if it grants nothing or memory has run out. */
struct passport *passport_keep(const struct passport *passport);

static inline void passport_clear(struct passport *passport)
{
    passport->transport = 0;
    passport->key.access = KEEL_ACCESS_NONE;
    passport->key.size = 0;
}

#endif
