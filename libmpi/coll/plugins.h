/* The collective plugins of this process. */
#ifndef KEEL_COLL_PLUGINS_H
#define KEEL_COLL_PLUGINS_H

#include <keel/collective.h>

/* Offers a call to each in turn. NULL if all decline. */
const struct keel_algorithm *plugins_plan(struct keel_call *call);

/* Their names, as in "shm, p2p". */
const char *plugins_in_use(void);

#endif
