/* A transport that reaches nobody. The tests build it with definitions that each make one fault. */
#include <keel/transport.h>

#include <stdlib.h>

#ifndef NAME
#define NAME "sample"
#endif
#ifndef TABLE_SIZE
#define TABLE_SIZE sizeof(struct keel_transport_operations)
#endif
#ifndef ON_ENTRY
#define ON_ENTRY (void)0
#endif
#ifndef PROGRESS
#define PROGRESS progress
#endif

void absent_function(void);

static struct keel_transport *open_transport(const struct keel_transport_host *host,
                                             struct keel_transport_traits *traits,
                                             struct keel_error *error)
{
    (void)host;
    (void)traits;
    keel_fail(error, "it is only a sample");
    return NULL;
}

static void close_transport(struct keel_transport *transport)
{
    (void)transport;
}

static struct keel_link *connect_to(struct keel_transport *transport, struct keel_process process,
                                    const void *address, size_t address_size)
{
    (void)transport;
    (void)process;
    (void)address;
    (void)address_size;
    return NULL;
}

static void disconnect(struct keel_link *link)
{
    (void)link;
}

static enum keel_result send_packet(struct keel_link *link, uint32_t label,
                                    struct keel_header header, const void *payload, size_t size)
{
    (void)link;
    (void)label;
    (void)header;
    (void)payload;
    (void)size;
    return KEEL_RETRY;
}

__attribute__((unused)) static bool progress(struct keel_transport *transport)
{
    (void)transport;
    return false;
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_transport_operations operations = {
        .size = TABLE_SIZE,
        .open = open_transport,
        .close = close_transport,
        .connect = connect_to,
        .disconnect = disconnect,
        .send = send_packet,
        .progress = PROGRESS,
    };
    static const struct keel_plugin plugin = {sizeof plugin, "transport", NAME, &operations};
    const char *mode = getenv("Sample_Mode");

    ON_ENTRY;
    host->log(host, KEEL_LOG_INFO, "mode %s, label %s, room %lld", mode ? mode : "unset",
              host->text_setting(host, "label"), (long long)host->number_setting(host, "room"));
    return &plugin;
}
