/* The driver for UCX: packets and bulk are tagged messages, and an adapter has get and put too. */
#ifndef KEEL_UCX_H
#define KEEL_UCX_H

#include "../common/fabric.h"

#include <ucp/api/ucp.h>

struct ucx {
    struct keel_transport base;
    ucp_worker_h worker;
    ucp_context_h context;

    /* Without one, UCX plays get and put with packets of its own. */
    bool has_adapter;
};

/* NULL unless the slot is posted. */
static inline void **request_of(struct slot *slot)
{
    return &slot->operation.scratch[0];
}

bool ucx_open(struct keel_transport *transport, struct keel_error *error);
void ucx_close(struct keel_transport *transport);

/* The status in words, and with it what UCX has logged last, which often says more. */
struct keel_error ucx_reason(ucs_status_t status);

#endif
