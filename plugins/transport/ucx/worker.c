/* Opening UCX, and hearing what it logs. */
#include "ucx.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <ucs/debug/log_def.h>

#define SLOTS 16

/* UCX's own thread logs too. */
static pthread_mutex_t complaint_lock = PTHREAD_MUTEX_INITIALIZER;
static char complaint[512];

/* UCX would print to the program's stdout, even of failures that Keel gets around. */
__attribute__((format(printf, 6, 0))) static ucs_log_func_rc_t
note_complaint(const char *file, unsigned line, const char *function, ucs_log_level_t level,
               const ucs_log_component_config_t *component, const char *format, va_list arguments)
{
    (void)file;
    (void)line;
    (void)function;
    if (level == UCS_LOG_LEVEL_FATAL || level > UCS_LOG_LEVEL_WARN ||
        component->log_level > UCS_LOG_LEVEL_WARN)
        return UCS_LOG_FUNC_RC_CONTINUE;

    pthread_mutex_lock(&complaint_lock);
    vsnprintf(complaint, sizeof complaint, format, arguments);
    services->log(services, KEEL_LOG_INFO, "%s", complaint);
    pthread_mutex_unlock(&complaint_lock);
    return UCS_LOG_FUNC_RC_STOP;
}

struct keel_error ucx_reason(ucs_status_t status)
{
    struct keel_error reason;

    pthread_mutex_lock(&complaint_lock);
    keel_fail(&reason, *complaint ? "%s (its log ends with: %s)" : "%s", ucs_status_string(status),
              complaint);
    pthread_mutex_unlock(&complaint_lock);
    return reason;
}

static bool check(ucs_status_t status, const char *call, struct keel_error *error)
{
    return status == UCS_OK || keel_fail(error, "%s: %s", call, ucx_reason(status).text);
}

/* UCX tells only in print which of its transports it has chosen. */
static bool survey(struct ucx *ucx, struct keel_error *error)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);

    if (stream)
        ucp_context_print_info(ucx->context, stream);
    if (!stream || fclose(stream) != 0) {
        free(text);
        return keel_fail(error, "out of memory");
    }

    ucx->has_adapter = strstr(text, " rc_") || strstr(text, " dc_") || strstr(text, " ud_");
    ucx->base.traits.costly_progress = !ucx->has_adapter && strstr(text, " tcp/");
    free(text);
    return ucx->has_adapter || ucx->base.host->is_named ||
           keel_fail(error, "UCX finds no adapter here");
}

static bool open_worker(struct ucx *ucx, struct keel_error *error)
{
    ucp_params_t features = {
        .field_mask = UCP_PARAM_FIELD_FEATURES,
        .features = UCP_FEATURE_TAG | UCP_FEATURE_WAKEUP | UCP_FEATURE_RMA,
    };
    ucp_worker_params_t threads = {
        .field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
        .thread_mode = UCS_THREAD_MODE_SERIALIZED,
    };

    return check(ucp_init(&features, NULL, &ucx->context), "ucp_init", error) &&
           survey(ucx, error) &&
           check(ucp_worker_create(ucx->context, &threads, &ucx->worker), "ucp_worker_create",
                 error) &&
           check(ucp_worker_get_efd(ucx->worker, &ucx->base.traits.descriptor),
                 "ucp_worker_get_efd", error);
}

static bool name_worker(struct ucx *ucx, struct keel_error *error)
{
    ucp_address_t *address;
    size_t size;

    if (!check(ucp_worker_get_address(ucx->worker, &address, &size), "ucp_worker_get_address",
               error))
        return false;

    if (size <= KEEL_ADDRESS_LIMIT)
        publish_address(&ucx->base, address, size);
    ucp_worker_release_address(ucx->worker, address);
    return size <= KEEL_ADDRESS_LIMIT ||
           keel_fail(error,
                     "its address has %zu bytes, and Keel takes %d; choose fewer devices with "
                     "UCX_NET_DEVICES",
                     size, KEEL_ADDRESS_LIMIT);
}

bool ucx_open(struct keel_transport *transport, struct keel_error *error)
{
    struct ucx *ucx = (struct ucx *)transport;

    ucs_log_push_handler(note_complaint);
    if (!open_worker(ucx, error) || !name_worker(ucx, error))
        return false;

    /* A packet fits one of UCX's segments, unless each would cost a system call. */
    bool has_sockets = transport->traits.costly_progress;
    transport->packet_size = (has_sockets ? 128 * KB : 8 * KB) + sizeof(struct frame);
    transport->piece_limit = SIZE_MAX;
    transport->traits.eager_limit = has_sockets ? 128 * KB : 64 * KB;
    transport->slot_count = SLOTS;
    return make_buffers(transport, error);
}

void ucx_close(struct keel_transport *transport)
{
    struct ucx *ucx = (struct ucx *)transport;

    for (size_t i = 0; transport->slots && i < SLOTS; i++)
        if (*request_of(&transport->slots[i]))
            ucp_request_cancel(ucx->worker, *request_of(&transport->slots[i]));
    if (ucx->worker)
        ucp_worker_destroy(ucx->worker);
    if (ucx->context)
        ucp_cleanup(ucx->context);
    ucs_log_pop_handler();
}
