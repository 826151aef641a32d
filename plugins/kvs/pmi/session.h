/* Requests and replies on the launcher's socket. One request is under way at a time. */
#ifndef PMI_SESSION_H
#define PMI_SESSION_H

#include "syntax.h"

struct session {
    int socket;
    int version;
    size_t received_size;
    char received[MESSAGE_LIMIT];
    char reply[MESSAGE_LIMIT + 1];
};

extern struct session session;

/* Sends a message in one write, so any thread may. Its fields are given separated by spaces. */
__attribute__((format(printf, 1, 2))) bool send_request(const char *format, ...);

/* Takes the next reply. KEEL_RETRY, only if not `waits`, means that it has not come. */
enum keel_result receive_reply(bool waits);

/* Whether the last reply reports success, and one of its fields. */
bool reply_is_good(void);
bool reply_field(const char *name, char *value, size_t room);

#endif
