#include "dynamic/port_name.h"

#include "comm/comm.h"
#include "error/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define PREFIX "keel-"

/* Three bytes take four digits, or one sign if they are zero, as much of an address is. A name has
 * to fit into MPICH's 255 characters. */
#define DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
#define ZEROS '.'
#define BYTE_LIMIT ((MPI_MAX_PORT_NAME - sizeof PREFIX) / 4 * 3)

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

static char *write_group(char *name, const unsigned char *bytes, size_t count)
{
    uint32_t group = 0;

    for (size_t i = 0; i < MIN(count, 3); i++)
        group |= (uint32_t)bytes[i] << 8 * i;

    if (group == 0)
        *name++ = ZEROS;
    for (int digit = 0; group != 0 && digit < 4; digit++)
        *name++ = DIGITS[group >> 6 * digit & 63];
    return name;
}

int port_name_write(struct port_address *address, char name[MPI_MAX_PORT_NAME])
{
    if (size_of(address) > BYTE_LIMIT)
        return fail(MPI_ERR_OTHER, "this host has more addresses than a port's name can hold; "
                                   "choose some with transport.tcp.interfaces");

    address->digest = digest_of(address);
    name = stpcpy(name, PREFIX);
    for (size_t i = 0; i < size_of(address); i += 3)
        name = write_group(name, (const unsigned char *)address + i, size_of(address) - i);
    *name = '\0';
    return MPI_SUCCESS;
}

/* Gives what follows the group, or NULL if none begins here. */
static const char *read_group(const char *digits, unsigned char bytes[3])
{
    uint32_t group = 0;

    if (*digits != ZEROS && strspn(digits, DIGITS) < 4)
        return NULL;

    for (int digit = 0; *digits != ZEROS && digit < 4; digit++)
        group |= (uint32_t)strcspn(DIGITS, (char[]){digits[digit], '\0'}) << 6 * digit;
    for (int i = 0; i < 3; i++)
        bytes[i] = (unsigned char)(group >> 8 * i);
    return digits + (*digits == ZEROS ? 1 : 4);
}

static bool parse(const char *name, struct port_address *address)
{
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0)
        return false;

    const char *digits = name + strlen(PREFIX);
    unsigned char bytes[sizeof *address + 3] = {0};
    size_t size = 0;

    for (const char *rest; size < sizeof *address && (rest = read_group(digits, bytes + size));
         size += 3)
        digits = rest;
    memcpy(address, bytes, sizeof *address);

    /* A name that is read from a file often keeps the end of its line. */
    return !digits[strspn(digits, " \r\n")] && size_of(address) <= sizeof *address &&
           size == roundup(size_of(address), 3) &&
           memcmp(bytes + size_of(address), "\0", size - size_of(address)) == 0 &&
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
