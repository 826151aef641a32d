/* The driver for libibverbs: a reliable connection to each peer, one shared receive queue, and RDMA
 * for long messages. Connections are agreed on by datagrams. */
#ifndef KEEL_VERBS_H
#define KEEL_VERBS_H

#include "../common/fabric.h"

#include <infiniband/verbs.h>

#define SLOTS 128

/* At most so many transfers are with the adapter, which bounds the queues. */
#define TRANSFERS 64
#define TRANSFERS_PER_LINK 16

/* How many calls can be on their way in, and how many out. */
#define CALLS 64

struct verbs_address {
    union ibv_gid gid;
    uint32_t caller; /* the number of the queue pair for calls */
    uint16_t lid;
    uint8_t link_layer;
    uint8_t mtu;
};

/* One end's state of a connection, which it repeats until it can send. */
struct call {
    uint64_t job;
    struct verbs_address address;
    int32_t rank;
    uint32_t queue_pair;
    uint8_t reads; /* how many it serves at once */
    bool can_receive;
    bool can_send;
};

/* A datagram is received behind a routing header. */
struct call_room {
    char routing[sizeof(struct ibv_grh)];
    struct call call;
};

struct verbs {
    struct keel_transport base;
    struct ibv_cq *completions;
    struct ibv_srq *receives;
    struct ibv_mr *buffers;
    int transfers;

    struct ibv_context *context;
    struct ibv_pd *domain;
    struct ibv_comp_channel *channel;
    struct verbs_address address;
    uint8_t port;
    uint8_t gid_index;
    uint8_t reads;

    struct ibv_qp *caller;
    struct ibv_mr *call_region;
    struct call_room calls_in[CALLS];
    struct call calls_out[CALLS];
    uint64_t calls_begun;
    uint64_t calls_ended;
};

struct verbs_link {
    struct keel_link base;
    struct ibv_qp *queue_pair;
    uint32_t inline_size;
    int transfers;
    bool can_receive;
    bool can_send;

    struct ibv_ah *route; /* for calls */
    int64_t last_call;
};

static inline struct verbs *verbs_of(const struct keel_link *link)
{
    return (struct verbs *)link->transport;
}

/* device.c */
bool verbs_open(struct keel_transport *transport, struct keel_error *error);
void verbs_close(struct keel_transport *transport);

/* Gives an errno. */
int post_slot(const struct verbs *verbs, struct slot *slot);

/* connection.c */
bool open_caller(struct verbs *verbs, struct keel_error *error);
bool verbs_attach(struct keel_link *base);
void verbs_detach(struct keel_link *base);

/* Calls the peer, unless that was done a moment ago. */
void keep_calling(struct verbs_link *link);
void call_ended(struct verbs *verbs, const struct ibv_wc *completion);

#endif
