/* MPI Sessions. */
#ifndef KEEL_ENVIRONMENT_SESSION_H
#define KEEL_ENVIRONMENT_SESSION_H

#include "base/object.h"

struct session {
    struct object object;
    struct send_buffer *send_buffer; /* p2p/'s */
};

#endif
