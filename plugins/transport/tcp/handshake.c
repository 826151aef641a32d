/* What both ends of a new connection do alike. */
#include "tcp.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <sodium.h>
#include <sys/param.h>
#include <unistd.h>

_Static_assert(SEAL_SIZE == crypto_auth_BYTES && KEEL_SECRET_SIZE == crypto_auth_KEYBYTES,
               "the wire format follows libsodium's sizes");

static void set_option(int socket, int level, int name, int value)
{
    setsockopt(socket, level, name, &value, sizeof value);
}

/* A connection that falls silent counts as broken after a quarter of the outage. That is harmless
 * if the peer is only slow, since a new one takes its place. */
static void tune(int socket, int64_t outage_ms)
{
    int silence_s = (int)MIN(MAX(outage_ms / 4000, 1), 60);

    set_option(socket, IPPROTO_TCP, TCP_NODELAY, true);
    set_option(socket, SOL_SOCKET, SO_KEEPALIVE, true);
    set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, silence_s);
    set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 1);
    set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, 1000 * silence_s);
}

struct handshake *handshake_new(struct keel_transport *transport, struct handshakes *list,
                                struct watched watched, uint32_t events)
{
    struct handshake *handshake = calloc(1, sizeof *handshake);

    if (handshake)
        handshake->watched = watched;
    if (!handshake || !watch(transport, &handshake->watched, events)) {
        close(watched.descriptor);
        free(handshake);
        return NULL;
    }

    tune(watched.descriptor, transport->outage_ms);
    TAILQ_INSERT_TAIL(list, handshake, entry);
    keep_ticking(transport);
    return handshake;
}

void handshake_end(struct keel_transport *transport, struct handshakes *list,
                   struct handshake *handshake)
{
    unwatch(transport, &handshake->watched);
    TAILQ_REMOVE(list, handshake, entry);
    TAILQ_INSERT_TAIL(&transport->finished, handshake, entry);
}

int handshake_read(struct handshake *handshake, void *message, size_t size)
{
    ssize_t count = recv(handshake->watched.descriptor, (char *)message + handshake->filled,
                         size - handshake->filled, 0);

    if (count <= 0)
        return count == 0 ? ECONNRESET : errno;

    handshake->filled = (handshake->filled + (size_t)count) % size;
    return handshake->filled == 0 ? 0 : EAGAIN;
}

/* A new socket always has room for these few bytes. */
int handshake_write(const struct handshake *handshake, const void *message, size_t size)
{
    ssize_t count = send(handshake->watched.descriptor, message, size, MSG_NOSIGNAL);

    if (count < 0 && errno != EAGAIN)
        return errno;
    return count == (ssize_t)size ? 0 : ENOBUFS;
}

/* It covers who calls whom and both nonces, so it is good for this connection and direction alone.
 */
void seal(const struct handshake *handshake, enum signer signer, const unsigned char *secret,
          unsigned char result[SEAL_SIZE])
{
    unsigned char text[1 + sizeof handshake->hello + NONCE_SIZE] = {(unsigned char)signer};

    memcpy(mempcpy(text + 1, &handshake->hello, sizeof handshake->hello),
           handshake->challenge.nonce, NONCE_SIZE);
    crypto_auth(result, text, sizeof text, secret);
}

bool is_sealed(const struct handshake *handshake, enum signer signer, const unsigned char *secret,
               const unsigned char given[SEAL_SIZE])
{
    unsigned char expected[SEAL_SIZE];

    seal(handshake, signer, secret, expected);
    return sodium_memcmp(expected, given, SEAL_SIZE) == 0;
}
