#include "dynamic/port_name.h"

#include "comm/comm.h"
#include "error/error.h"

#include <stdlib.h>
#include <string.h>

#define PREFIX "keel-"
#define BYTE_LIMIT ((MPI_MAX_PORT_NAME - sizeof PREFIX) / 2)

static size_t size_of(const struct port_address *address)
{
    return offsetof(struct port_address, card.address) + address->card.address_size;
}

static uint64_t digest_of(const struct port_address *address)
{
    uint64_t digest = 0;

    for (size_t i = sizeof address->digest; i < size_of(address); i++)
        digest = context_derive(digest, ((const unsigned char *)address)[i]);
    return digest;
}

int port_name_write(struct port_address *address, char name[MPI_MAX_PORT_NAME])
{
    if (size_of(address) > BYTE_LIMIT)
        return fail(MPI_ERR_OTHER, "this host has more addresses than a port's name can hold; "
                                   "choose some with transport.tcp.interfaces");

    address->digest = digest_of(address);
    name = stpcpy(name, PREFIX);
    for (size_t i = 0; i < size_of(address); i++)
        name += sprintf(name, "%02x", ((const unsigned char *)address)[i]);
    return MPI_SUCCESS;
}

static bool parse(const char *name, struct port_address *address)
{
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0)
        return false;

    const char *digits = name + strlen(PREFIX);
    size_t size = strspn(digits, "0123456789abcdef") / 2;
    if (size > BYTE_LIMIT)
        return false;

    for (size_t i = 0; i < size; i++, digits += 2)
        ((unsigned char *)address)[i] =
            (unsigned char)strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16);

    /* A name that is read from a file often keeps the end of its line. */
    return !digits[strspn(digits, " \r\n")] && size == size_of(address) &&
           address->digest == digest_of(address);
}

int port_name_read(const char *name, struct port_address *address)
{
    *address = (struct port_address){0};
    if (!name)
        return fail(MPI_ERR_PORT, "port_name is NULL");
    if (!parse(name, address))
        return fail(MPI_ERR_PORT, "port_name (\"%.20s\"...) is not a whole name from MPI_Open_port",
                    name);
    return MPI_SUCCESS;
}
