#include <keel/os/address.h>

#include <stdio.h>
#include <unistd.h>

socklen_t keel_os_local_address(const char *name, struct sockaddr_un *address)
{
    /* Not TMPDIR, which may be longer than an address can be. */
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    snprintf(address->sun_path, sizeof address->sun_path, "/tmp/%s", name);
    return sizeof *address;
}

void keel_os_forget_address(const char *name)
{
    struct sockaddr_un address;

    keel_os_local_address(name, &address);
    unlink(address.sun_path);
}

bool keel_os_peer_is_same_user(int connection)
{
    (void)connection;
    return true;
}
