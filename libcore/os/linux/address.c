#include <keel/os/address.h>

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

socklen_t keel_os_local_address(const char *name, struct sockaddr_un *address)
{
    /* A leading zero byte puts the name in the abstract namespace. */
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "%s", name);

    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

void keel_os_forget_address(const char *name)
{
    (void)name;
}

/* A connection that has been accepted is listed under the name too, but without this flag. */
#define LISTENING 0x10000

void keel_os_visit_addresses(const char *start, void (*visit)(const char *name))
{
    FILE *list = fopen("/proc/net/unix", "re");
    char line[256];
    char flags[16];
    char name[65];

    if (!list)
        return;

    while (fgets(line, sizeof line, list))
        if (sscanf(line, "%*s %*s %*s %15s %*s %*s %*s @%64s", flags, name) == 2 &&
            strtoul(flags, NULL, 16) & LISTENING && strncmp(name, start, strlen(start)) == 0)
            visit(name);
    fclose(list);
}

bool keel_os_peer_is_same_user(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;

    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == geteuid();
}
