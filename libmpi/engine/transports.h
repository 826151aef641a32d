/* The open transports, and the choice between them. */
#ifndef KEEL_ENGINE_TRANSPORTS_H
#define KEEL_ENGINE_TRANSPORTS_H

#include "engine/foreign.h"

#include <poll.h>

#define TRANSPORT_LIMIT 16

struct transport {
    struct keel_transport *state;
    struct keel_transport_operations operations; /* a whole table, however short the plugin's */
    struct keel_transport_traits traits;
    const char *name;
    uint64_t id;  /* the same in every process */
    char *bounce; /* room for one payload, if it has no `reserve` */
};

/* Opens those that the settings choose, and publishes their addresses. */
bool transports_open(struct keel_error *error);

/* Opens the one by which other jobs reach this process, if need be, and completes the card. */
bool transports_open_door(struct card *card, struct keel_error *error);

/* Whether the named one is open. */
bool transports_include(const char *name);

/* The link to a process and its transport, or NULL while its address is on the way. */
struct keel_link *transports_connect(int process, struct transport **chosen);

/* Unless it is thorough, this may pass over transports whose progress is costly. */
bool transports_progress(bool thoroughly);

void transports_drain(void);
bool transports_are_drained(void);

/* Prepares them for a sleep. False if that must be short. */
bool transports_arm(void);

/* Whether any of them has the trait `needs_polling`. Any thread may ask. */
bool transports_need_polling(void);

nfds_t transports_list_descriptors(struct pollfd descriptors[TRANSPORT_LIMIT]);

#endif
