/* Choosing a provider, and opening an endpoint on it. */
#include "ofi.h"

#include <rdma/fi_cm.h>
#include <rdma/fi_errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#define VERSION FI_VERSION(1, 11)
#define SLOTS 16

/* What differs between providers, but cannot be asked of them. */
struct habits {
    const char *name;
    size_t payload_limit; /* what it sends unasked, in one piece */
    size_t eager_limit;   /* up to which copying costs less than a read */
    bool is_software;
    bool makes_system_calls;
    bool cannot_wake; /* whatever it says of its descriptor */
};

static const struct habits *habits_of(const struct fi_info *info)
{
    static const struct habits usual = {NULL, 8 * KB, 64 * KB, false, false, false};
    static const struct habits unusual[] = {
        {"tcp", 16 * KB, 16 * KB, true, true, false},
        {"sockets", 16 * KB, 16 * KB, true, true, false},
        {"net", 16 * KB, 16 * KB, true, true, true},
        {"udp", 8 * KB, 64 * KB, true, true, true},
        {"shm", 4 * KB - sizeof(struct frame), 8 * KB, true, false, true},
        {"sm2", 4 * KB - sizeof(struct frame), 8 * KB, true, false, true},
        {"psm2", 8 * KB, 64 * KB, false, false, true},
    };
    const char *name = info->fabric_attr->prov_name;
    size_t length = strcspn(name, ";");

    for (size_t i = 0; i < sizeof unusual / sizeof *unusual; i++)
        if (strlen(unusual[i].name) == length && strncmp(unusual[i].name, name, length) == 0)
            return &unusual[i];
    return &usual;
}

static bool check(int result, const char *call, struct keel_error *error)
{
    return result == 0 || keel_fail(error, "%s: %s", call, fi_strerror(-result));
}

static int list_providers(const char *name, uint64_t capabilities, struct fi_info **list)
{
    struct fi_info *hints = fi_allocinfo();

    if (!hints || (*name && !(hints->fabric_attr->prov_name = strdup(name)))) {
        fi_freeinfo(hints);
        return -FI_ENOMEM;
    }

    hints->caps = capabilities;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode =
        FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;

    int result = fi_getinfo(VERSION, NULL, NULL, 0, hints, list);
    fi_freeinfo(hints);
    return result;
}

static bool choose_provider(struct ofi *ofi, struct keel_error *error)
{
    const char *name = services->text_setting(services, "provider");
    int result = list_providers(name, FI_MSG | FI_RMA, &ofi->info);

    if (result == -FI_ENODATA)
        result = list_providers(name, FI_MSG, &ofi->info);
    if (result == -FI_ENODATA)
        return keel_fail(error,
                         "libfabric has no provider %s%sof reliable, ordered messages here; check "
                         "transport.ofi.provider and FI_PROVIDER, and see fi_info",
                         name, *name ? " " : "");
    if (!check(result, "fi_getinfo", error))
        return false;

    const char *chosen = ofi->info->fabric_attr->prov_name;
    if (habits_of(ofi->info)->is_software && !ofi->base.host->is_named && !*name)
        return keel_fail(error, "libfabric offers no more than %s here", chosen);

    services->log(services, KEEL_LOG_INFO, "uses the provider %s on %s", chosen,
                  ofi->info->domain_attr->name);
    return true;
}

/* With a descriptor to sleep on, if the provider has one. */
static int open_queue(struct ofi *ofi)
{
    struct fi_cq_attr attributes = {.format = FI_CQ_FORMAT_MSG, .wait_obj = FI_WAIT_FD};

    if (!habits_of(ofi->info)->cannot_wake &&
        fi_cq_open(ofi->domain, &attributes, &ofi->queue, NULL) == 0) {
        if (fi_control(&ofi->queue->fid, FI_GETWAIT, &ofi->base.traits.descriptor) != 0)
            ofi->base.traits.descriptor = -1;
        return 0;
    }

    attributes.wait_obj = FI_WAIT_NONE;
    return fi_cq_open(ofi->domain, &attributes, &ofi->queue, NULL);
}

static bool open_endpoint(struct ofi *ofi, struct keel_error *error)
{
    struct fi_av_attr attributes = {.type = ofi->info->domain_attr->av_type};

    return check(fi_fabric(ofi->info->fabric_attr, &ofi->fabric, NULL), "fi_fabric", error) &&
           check(fi_domain(ofi->fabric, ofi->info, &ofi->domain, NULL), "fi_domain", error) &&
           check(fi_av_open(ofi->domain, &attributes, &ofi->addresses, NULL), "fi_av_open",
                 error) &&
           check(open_queue(ofi), "fi_cq_open", error) &&
           check(fi_endpoint(ofi->domain, ofi->info, &ofi->endpoint, NULL), "fi_endpoint", error) &&
           check(fi_ep_bind(ofi->endpoint, &ofi->addresses->fid, 0), "fi_ep_bind", error) &&
           check(fi_ep_bind(ofi->endpoint, &ofi->queue->fid, FI_TRANSMIT | FI_RECV), "fi_ep_bind",
                 error) &&
           check(fi_enable(ofi->endpoint), "fi_enable", error);
}

/* The shm provider removes its file only when the endpoint is closed, which exit must not do: other
 * threads may still use it. */
static char shared_file[sizeof(struct ofi_address)];
static pid_t shared_file_owner;

__attribute__((destructor)) static void remove_shared_file(void)
{
    if (shared_file_owner == getpid())
        shm_unlink(shared_file);
}

static void note_shared_file(const struct ofi_address *address)
{
    static const char scheme[] = "fi_shm://";

    if (strncmp(address->name, scheme, strlen(scheme)) == 0) {
        snprintf(shared_file, sizeof shared_file, "%s", address->name + strlen(scheme));
        shared_file_owner = getpid();
    }
}

static bool name_endpoint(struct ofi *ofi, struct keel_error *error)
{
    struct ofi_address address = {0};
    size_t size = sizeof address.name;

    snprintf(address.provider, sizeof address.provider, "%s", ofi->info->fabric_attr->prov_name);
    if (!check(fi_getname(&ofi->endpoint->fid, address.name, &size), "fi_getname", error))
        return false;

    note_shared_file(&address);
    publish_address(&ofi->base, &address, offsetof(struct ofi_address, name) + size);
    return true;
}

int ofi_register(struct ofi *ofi, void *address, size_t size, uint64_t access,
                 struct fid_mr **region)
{
    uint64_t key = ++ofi->keys_made;
    size_t key_size = ofi->info->domain_attr->mr_key_size;

    if (key_size < sizeof key)
        key %= UINT64_C(1) << 8 * key_size;

    int result = fi_mr_reg(ofi->domain, address, size, access, 0, key, 0, region, NULL);
    if (result == 0 && ofi->info->domain_attr->mr_mode & FI_MR_ENDPOINT &&
        ((result = fi_mr_bind(*region, &ofi->endpoint->fid, 0)) ||
         (result = fi_mr_enable(*region))))
        fi_close(&(*region)->fid);

    if (result != 0)
        *region = NULL;
    return result;
}

static bool register_buffers(struct ofi *ofi, struct keel_error *error)
{
    if (!(ofi->info->domain_attr->mr_mode & FI_MR_LOCAL))
        return true;

    int result = ofi_register(ofi, ofi->base.buffers, ofi->base.buffers_size, FI_SEND | FI_RECV,
                              &ofi->buffers);
    if (result == 0)
        ofi->descriptor = fi_mr_desc(ofi->buffers);
    return check(result, "fi_mr_reg (is `ulimit -l` too low?)", error);
}

bool ofi_open(struct keel_transport *transport, struct keel_error *error)
{
    struct ofi *ofi = (struct ofi *)transport;

    if (!choose_provider(ofi, error))
        return false;

    const struct habits *habits = habits_of(ofi->info);
    ofi->inject_size = ofi->info->tx_attr->inject_size;
    transport->piece_limit = MIN(ofi->info->ep_attr->max_msg_size, (size_t)1 << 30);
    transport->packet_size =
        MIN(habits->payload_limit + sizeof(struct frame), transport->piece_limit);
    transport->slot_count = SLOTS;
    transport->traits.eager_limit = habits->eager_limit;
    transport->traits.costly_progress = habits->makes_system_calls;

    return open_endpoint(ofi, error) && name_endpoint(ofi, error) &&
           make_buffers(transport, error) && register_buffers(ofi, error);
}

void ofi_close(struct keel_transport *transport)
{
    struct ofi *ofi = (struct ofi *)transport;

    /* Each begins with its fid. */
    void *objects[] = {ofi->endpoint,  ofi->buffers, ofi->queue,
                       ofi->addresses, ofi->domain,  ofi->fabric};

    for (size_t i = 0; i < sizeof objects / sizeof *objects; i++)
        if (objects[i])
            fi_close(objects[i]);
    fi_freeinfo(ofi->info);
}
