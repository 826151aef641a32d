/* The checks of a transport. The table in checks.c says what each is about. */
#ifndef PLUGIN_CHECK_TRANSPORT_CHECKS_H
#define PLUGIN_CHECK_TRANSPORT_CHECKS_H

#include "transport/host.h"

/* links.c */
void check_open(void);
void check_connect(void);
void check_disconnect(void);
void check_drain(void);
void check_loss(void);
void check_jobs(void);

/* traffic.c */
void check_packets(void);
void check_flood(void);
void check_pressure(void);
void check_departure(void);
void check_progress(void);
void check_upcalls(void);
void check_threads(void);
void check_reserve(void);

/* waking.c */
void check_arm(void);
void check_descriptor(void);
void check_nudge(void);

/* transfers.c */
void check_bulk(void);
void check_get(void);
void check_put(void);

#endif
