#include "engine/passport.h"

#include "engine/segment.h"
#include "engine/transports.h"

#include <stdlib.h>

static void conceal(struct peer *peer, const struct passport *passport)
{
    if (passport->key.access != KEEL_ACCESS_NONE && peer->transport->operations.conceal)
        peer->transport->operations.conceal(peer->link, &passport->key);
}

struct passport *passport_issue(struct peer *peer, const struct data *data,
                                struct passport *passport)
{
    passport_clear(passport);
    if (data->type || !peer->transport->operations.expose)
        return NULL;

    struct keel_buffer buffer = buffer_at(data->base, data->size);
    passport->transport = peer->transport->id;
    peer->transport->operations.expose(peer->link, &buffer, &passport->key);

    struct passport *copy = passport_keep(passport);
    if (!copy) {
        conceal(peer, passport);
        passport_clear(passport);
    }
    return copy;
}

void passport_revoke(struct peer *peer, struct passport *passport)
{
    if (!passport)
        return;

    conceal(peer, passport);
    free(passport);
}

enum keel_access passport_access(const struct peer *peer, const struct passport *passport)
{
    bool valid = passport && peer->link && passport->transport == peer->transport->id;

    return valid ? passport->key.access : KEEL_ACCESS_NONE;
}

struct passport *passport_keep(const struct passport *passport)
{
    struct passport *copy = passport->key.access == KEEL_ACCESS_NONE ? NULL : malloc(sizeof *copy);

    if (copy)
        memcpy(copy, passport, offsetof(struct passport, key.bytes) + passport->key.size);
    return copy;
}
