/* Choosing a port, and making what all connections share. */
#include "verbs.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/param.h>

static bool made(const void *object, const char *call, struct keel_error *error)
{
    const char *advice = errno == ENOMEM ? "; is `ulimit -l` too low?" : "";

    return object || keel_fail(error, "%s: %s%s", call, strerror(errno), advice);
}

/* RoCE v2 can be routed, and an address that is not link-local has been given on purpose. */
static int merit_of(const struct ibv_gid_entry *entry)
{
    struct in6_addr address;

    memcpy(&address, &entry->gid, sizeof address);
    if (entry->gid_type != IBV_GID_TYPE_ROCE_V2)
        return 1;
    return IN6_IS_ADDR_V4MAPPED(&address) ? 4 : IN6_IS_ADDR_LINKLOCAL(&address) ? 2 : 3;
}

static bool choose_gid(struct verbs *verbs, int count)
{
    int64_t wanted = services->number_setting(services, "gid");
    int best = 0;

    for (int index = 0; index < MIN(count, UINT8_MAX + 1); index++) {
        struct ibv_gid_entry entry;

        if ((wanted < 0 || index == wanted) &&
            ibv_query_gid_ex(verbs->context, verbs->port, (uint32_t)index, &entry, 0) == 0 &&
            merit_of(&entry) > best) {
            best = merit_of(&entry);
            verbs->gid_index = (uint8_t)index;
            verbs->address.gid = entry.gid;
        }
    }
    return best > 0;
}

static bool choose_port(struct verbs *verbs)
{
    int64_t wanted = services->number_setting(services, "port");
    struct ibv_device_attr device;

    if (ibv_query_device(verbs->context, &device) != 0 || device.max_srq == 0)
        return false;

    verbs->reads = (uint8_t)MIN(MIN(device.max_qp_rd_atom, device.max_qp_init_rd_atom), 16);
    for (int number = 1; number <= device.phys_port_cnt; number++) {
        struct ibv_port_attr port;

        verbs->port = (uint8_t)number;
        if ((wanted && number != wanted) || ibv_query_port(verbs->context, verbs->port, &port) ||
            port.state != IBV_PORT_ACTIVE || !choose_gid(verbs, port.gid_tbl_len))
            continue;

        verbs->address.lid = port.lid;
        verbs->address.link_layer = port.link_layer;
        verbs->address.mtu = (uint8_t)port.active_mtu;
        verbs->base.piece_limit = MIN(port.max_msg_sz, (size_t)1 << 30);
        return true;
    }
    return false;
}

static void try_device(struct verbs *verbs, struct ibv_device *device)
{
    const char *wanted = services->text_setting(services, "device");
    const char *name = ibv_get_device_name(device);

    if ((*wanted && strcmp(wanted, name) != 0) || device->transport_type != IBV_TRANSPORT_IB ||
        !(verbs->context = ibv_open_device(device)))
        return;

    if (choose_port(verbs)) {
        services->log(services, KEEL_LOG_INFO, "uses %s, port %d, GID %d", name, verbs->port,
                      verbs->gid_index);
    } else {
        ibv_close_device(verbs->context);
        verbs->context = NULL;
    }
}

static bool choose_device(struct verbs *verbs, struct keel_error *error)
{
    int count = 0;
    struct ibv_device **devices = ibv_get_device_list(&count);

    for (int i = 0; i < count && !verbs->context; i++)
        try_device(verbs, devices[i]);
    if (devices)
        ibv_free_device_list(devices);

    if (count == 0)
        return keel_fail(error, "libibverbs finds no adapter here; see ibv_devices");
    return verbs->context ||
           keel_fail(error, "no adapter has an active InfiniBand or RoCE port that the settings "
                            "transport.verbs.device, port and gid allow; see ibv_devinfo");
}

static bool make_queues(struct verbs *verbs, struct keel_error *error)
{
    struct ibv_srq_init_attr receives = {.attr = {.max_wr = SLOTS, .max_sge = 1}};
    int completions = PARCELS + SLOTS + TRANSFERS + 2 * CALLS;

    return made(verbs->domain = ibv_alloc_pd(verbs->context), "ibv_alloc_pd", error) &&
           made(verbs->channel = ibv_create_comp_channel(verbs->context), "ibv_create_comp_channel",
                error) &&
           made(verbs->completions =
                    ibv_create_cq(verbs->context, completions, NULL, verbs->channel, 0),
                "ibv_create_cq", error) &&
           made(verbs->receives = ibv_create_srq(verbs->domain, &receives), "ibv_create_srq",
                error) &&
           made(verbs->buffers = ibv_reg_mr(verbs->domain, verbs->base.buffers,
                                            verbs->base.buffers_size, IBV_ACCESS_LOCAL_WRITE),
                "ibv_reg_mr", error);
}

int post_slot(const struct verbs *verbs, struct slot *slot)
{
    struct ibv_sge room = {(uintptr_t)slot->frame, (uint32_t)verbs->base.packet_size,
                           verbs->buffers->lkey};
    struct ibv_recv_wr request = {.wr_id = (uintptr_t)slot, .sg_list = &room, .num_sge = 1};
    struct ibv_recv_wr *refused;

    return ibv_post_srq_recv(verbs->receives, &request, &refused);
}

bool verbs_open(struct keel_transport *transport, struct keel_error *error)
{
    struct verbs *verbs = (struct verbs *)transport;

    /* Up to the limit, copying costs less than registering. */
    transport->packet_size = 8 * KB + sizeof(struct frame);
    transport->slot_count = SLOTS;
    transport->traits.eager_limit = 64 * KB;

    /* Before Linux 5.12, a fork could otherwise take registered pages from the parent. */
    if (ibv_is_fork_initialized() == IBV_FORK_DISABLED)
        ibv_fork_init();
    if (!choose_device(verbs, error) || !make_buffers(transport, error) ||
        !make_queues(verbs, error) || !open_caller(verbs, error))
        return false;

    for (size_t i = 0; i < SLOTS; i++)
        if ((errno = post_slot(verbs, &transport->slots[i])))
            return made(NULL, "ibv_post_srq_recv", error);

    fcntl(verbs->channel->fd, F_SETFL, O_NONBLOCK);
    fcntl(verbs->context->async_fd, F_SETFL, O_NONBLOCK);
    transport->traits.descriptor = verbs->channel->fd;
    publish_address(transport, &verbs->address, sizeof verbs->address);
    return true;
}

void verbs_close(struct keel_transport *transport)
{
    struct verbs *verbs = (struct verbs *)transport;

    if (verbs->caller)
        ibv_destroy_qp(verbs->caller);
    if (verbs->call_region)
        ibv_dereg_mr(verbs->call_region);
    if (verbs->receives)
        ibv_destroy_srq(verbs->receives);
    if (verbs->buffers)
        ibv_dereg_mr(verbs->buffers);
    if (verbs->completions)
        ibv_destroy_cq(verbs->completions);
    if (verbs->channel)
        ibv_destroy_comp_channel(verbs->channel);
    if (verbs->domain)
        ibv_dealloc_pd(verbs->domain);
    if (verbs->context)
        ibv_close_device(verbs->context);
}
