#include "address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fnmatch.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define V4_OFFSET 12
#define ITEM_SIZE 64
#define SEPARATORS ", \t"

static const struct subnet any_v4 = {{[10] = 0xff, 0xff}, 8 * V4_OFFSET};
static const struct subnet link_local_v6 = {{0xfe, 0x80}, 10};
static const struct subnet loopback = {{[10] = 0xff, 0xff, 127, 0, 0, 1}, 128};

static bool contains(const struct subnet *subnet, const struct subnet *address)
{
    for (int bit = 0; bit < subnet->prefix_bits && bit < 128; bit++)
        if ((subnet->bytes[bit / 8] ^ address->bytes[bit / 8]) & 0x80 >> bit % 8)
            return false;
    return true;
}

static struct subnet subnet_of(const struct sockaddr *address)
{
    const union socket_address *known = (const union socket_address *)address;
    struct subnet subnet = any_v4;

    if (address->sa_family == AF_INET)
        memcpy(subnet.bytes + V4_OFFSET, &known->v4.sin_addr, sizeof known->v4.sin_addr);
    else
        memcpy(subnet.bytes, &known->v6.sin6_addr, sizeof subnet.bytes);
    return subnet;
}

static struct subnet subnet_of_interface(const struct ifaddrs *interface)
{
    struct subnet subnet = subnet_of(interface->ifa_addr);
    struct subnet mask = subnet_of(interface->ifa_netmask);
    int first = interface->ifa_addr->sa_family == AF_INET ? V4_OFFSET : 0;

    subnet.prefix_bits = (unsigned char)(8 * first);
    for (int i = first; i < 16; i++)
        subnet.prefix_bits += (unsigned char)__builtin_popcount(mask.bytes[i]);
    return subnet;
}

/* An address, with or without "/BITS". */
static bool parse_subnet(char *text, struct subnet *subnet)
{
    char *slash = strchr(text, '/');
    long bits = 128;

    if (slash) {
        char *end;

        *slash = '\0';
        bits = strtol(slash + 1, &end, 10);
        if (end == slash + 1 || *end || bits < 0 || bits > (strchr(text, ':') ? 128 : 32))
            return false;
    }

    *subnet = any_v4;
    if (inet_pton(AF_INET, text, subnet->bytes + V4_OFFSET) == 1)
        bits += 8L * V4_OFFSET;
    else if (inet_pton(AF_INET6, text, subnet->bytes) != 1)
        return false;

    subnet->prefix_bits = (unsigned char)(bits > 128 ? 128 : bits);
    return true;
}

/* Copies the list's next item, and moves past it. False at the end. */
static bool next_item(const char **list, char item[ITEM_SIZE])
{
    const char *start = *list + strspn(*list, SEPARATORS);
    size_t length = strcspn(start, SEPARATORS);

    snprintf(item, ITEM_SIZE, "%.*s", (int)length, start);
    *list = start + length;
    return length > 0;
}

static bool is_listed(const char *list, const char *name, const struct subnet *address)
{
    struct subnet subnet;

    for (char item[ITEM_SIZE]; next_item(&list, item);)
        if (fnmatch(item, name, 0) == 0 ||
            (parse_subnet(item, &subnet) && contains(&subnet, address)))
            return true;
    return false;
}

/* No interface has a slash in its name. */
static bool check_subnets(const char *setting, const char *list, struct keel_error *error)
{
    const char *rest = list;

    for (char item[ITEM_SIZE]; next_item(&rest, item);)
        if (strchr(item, '/') && !parse_subnet(item, &(struct subnet){0}))
            return keel_fail(error, "transport.tcp.%s is \"%s\"; write a subnet as in 10.1.0.0/16",
                             setting, list);
    return true;
}

static bool is_usable(const struct ifaddrs *interface)
{
    return interface->ifa_addr && interface->ifa_netmask && interface->ifa_flags & IFF_UP &&
           (interface->ifa_addr->sa_family == AF_INET ||
            interface->ifa_addr->sa_family == AF_INET6);
}

/* The loopback is never published: a peer on the same host thinks of it by itself. */
bool find_whereabouts(struct whereabouts *own, const char *include, const char *exclude,
                      struct keel_error *error)
{
    struct ifaddrs *interfaces;
    bool any_included = !*include;

    if (!check_subnets("interfaces", include, error) || !check_subnets("exclude", exclude, error))
        return false;

    gethostname(own->host, sizeof own->host - 1);
    if (getifaddrs(&interfaces) != 0)
        return keel_fail(error, "cannot list the network interfaces: %s", strerror(errno));

    for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next) {
        if (!is_usable(each))
            continue;

        struct subnet address = subnet_of_interface(each);
        if (*include && !is_listed(include, each->ifa_name, &address))
            continue;

        any_included = true;
        if (!(each->ifa_flags & IFF_LOOPBACK) && !contains(&link_local_v6, &address) &&
            !is_listed(exclude, each->ifa_name, &address) && own->count < ADDRESS_LIMIT)
            own->addresses[own->count++] = address;
    }
    freeifaddrs(interfaces);

    return any_included ||
           keel_fail(error, "transport.tcp.interfaces is \"%s\", but %s has no such interface up",
                     include, own->host);
}

/* One on a subnet of this host's is likeliest. One that this host has too, as with docker0, leads
 * to the peer only if the two are the same host. */
static int unlikeliness(const struct subnet *address, const struct whereabouts *own)
{
    int rank = 1;

    for (int i = 0; i < own->count; i++) {
        if (memcmp(own->addresses[i].bytes, address->bytes, sizeof address->bytes) == 0)
            return 2;
        if (contains(&own->addresses[i], address))
            rank = 0;
    }
    return rank;
}

bool read_whereabouts(struct whereabouts *peer, const void *bytes, size_t size,
                      const struct whereabouts *own)
{
    struct whereabouts given = {0};

    if (size > sizeof given)
        return false;
    memcpy(&given, bytes, size);
    if (given.count > ADDRESS_LIMIT || size != whereabouts_size(&given))
        return false;

    *peer = given;
    peer->host[sizeof peer->host - 1] = '\0';
    peer->count = 0;
    if (strcmp(peer->host, own->host) == 0)
        peer->addresses[peer->count++] = loopback;

    for (int rank = 0; rank <= 2; rank++)
        for (int i = 0; i < given.count; i++)
            if (unlikeliness(&given.addresses[i], own) == rank)
                peer->addresses[peer->count++] = given.addresses[i];
    return true;
}

socklen_t socket_address_of(const struct subnet *address, uint16_t port, union socket_address *to)
{
    if (contains(&any_v4, address)) {
        to->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port)};
        memcpy(&to->v4.sin_addr, address->bytes + V4_OFFSET, sizeof to->v4.sin_addr);
        return sizeof to->v4;
    }

    to->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons(port)};
    memcpy(&to->v6.sin6_addr, address->bytes, sizeof address->bytes);
    return sizeof to->v6;
}

const char *spell_address(const struct subnet *address, char text[INET6_ADDRSTRLEN])
{
    if (contains(&any_v4, address))
        return inet_ntop(AF_INET, address->bytes + V4_OFFSET, text, INET6_ADDRSTRLEN);
    return inet_ntop(AF_INET6, address->bytes, text, INET6_ADDRSTRLEN);
}
