/* The addresses at which a rank listens, and the order in which a peer tries them. */
#ifndef KEEL_TCP_ADDRESS_H
#define KEEL_TCP_ADDRESS_H

#include <keel/transport.h>

#include <netinet/in.h>

#define ADDRESS_LIMIT 48

/* An IPv4 address is held as an IPv6 one that maps it. */
struct subnet {
    unsigned char bytes[16];
    unsigned char prefix_bits;
};

/* What a rank publishes. */
struct whereabouts {
    char host[64];
    uint16_t port;
    uint16_t count;
    struct subnet addresses[ADDRESS_LIMIT + 1]; /* with room for a peer to add the loopback */
};

union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

/* Fills in all but the port, from the two lists that the settings give. */
bool find_whereabouts(struct whereabouts *own, const char *include, const char *exclude,
                      struct keel_error *error);

/* Reads what a peer published, with the likeliest address first. False if it makes no sense. */
bool read_whereabouts(struct whereabouts *peer, const void *bytes, size_t size,
                      const struct whereabouts *own);

static inline size_t whereabouts_size(const struct whereabouts *whereabouts)
{
    return offsetof(struct whereabouts, addresses) + whereabouts->count * sizeof(struct subnet);
}

socklen_t socket_address_of(const struct subnet *address, uint16_t port, union socket_address *to);
const char *spell_address(const struct subnet *address, char text[INET6_ADDRSTRLEN]);

#endif
