#include <keel/os/address.h>

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Not TMPDIR, which may be longer than an address can be. */
#define FOLDER "/tmp"

socklen_t keel_os_local_address(const char *name, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    snprintf(address->sun_path, sizeof address->sun_path, FOLDER "/%s", name);
    return sizeof *address;
}

void keel_os_forget_address(const char *name)
{
    struct sockaddr_un address;

    keel_os_local_address(name, &address);
    unlink(address.sun_path);
}

void keel_os_visit_addresses(const char *start, void (*visit)(const char *name))
{
    DIR *folder = opendir(FOLDER);

    if (!folder)
        return;

    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strncmp(entry->d_name, start, strlen(start)) == 0)
            visit(entry->d_name);
    closedir(folder);
}

bool keel_os_peer_is_same_user(int connection)
{
    (void)connection;
    return true;
}
