/* The driver for libfabric: one reliable datagram endpoint, with messages and RMA. */
#ifndef KEEL_OFI_H
#define KEEL_OFI_H

#include "../common/fabric.h"

#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>

struct ofi {
    struct keel_transport base;
    struct fid_ep *endpoint;
    struct fid_cq *queue;
    size_t inject_size;
    void *descriptor; /* of the buffers */

    struct fi_info *info;
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_av *addresses;
    struct fid_mr *buffers;
    uint64_t keys_made;
};

/* What is published. Only so much of the name travels as the provider has given. */
struct ofi_address {
    char provider[32];
    char name[256];
};

bool ofi_open(struct keel_transport *transport, struct keel_error *error);
void ofi_close(struct keel_transport *transport);

/* Gives a libfabric error, negated. */
int ofi_register(struct ofi *ofi, void *address, size_t size, uint64_t access,
                 struct fid_mr **region);

#endif
