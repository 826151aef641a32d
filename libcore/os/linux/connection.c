#include <keel/os/connection.h>

#include <limits.h>
#include <netinet/tcp.h>
#include <stdio.h>

/* Several connections may have the same two ports. The healthiest counts. */
static unsigned fewest_tries(const char *path, int own_port, int far_port, unsigned fewest)
{
    FILE *table = fopen(path, "re");
    char line[512];

    if (!table)
        return fewest;

    while (fgets(line, sizeof line, table)) {
        unsigned own, far, state, retransmissions, probes;

        // NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers
        if (sscanf(line, "%*s %*[^:]:%x %*[^:]:%x %x %*s %*s %x %*s %u", &own, &far, &state,
                   &retransmissions, &probes) == 5 &&
            (int)own == own_port && (int)far == far_port && state == TCP_ESTABLISHED &&
            retransmissions + probes < fewest)
            fewest = retransmissions + probes;
    }
    fclose(table);
    return fewest;
}

int keel_os_unanswered_tries(int own_port, int far_port)
{
    unsigned tries = fewest_tries("/proc/net/tcp", own_port, far_port, UINT_MAX);

    tries = fewest_tries("/proc/net/tcp6", own_port, far_port, tries);
    return tries == UINT_MAX ? 0 : (int)tries;
}
