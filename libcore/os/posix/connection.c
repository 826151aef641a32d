#include <keel/os/connection.h>

int keel_os_unanswered_tries(int own_port, int far_port)
{
    (void)own_port;
    (void)far_port;
    return 0;
}
