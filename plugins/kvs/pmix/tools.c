/* libpmix calls from a thread of its own. Each call becomes an errand, which a pipe takes to the
 * host's thread. */
#include "tools.h"

#include <pmix.h>
#include <pmix_server.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Without queries, it releases the ranks. */
struct errand {
    pmix_query_t *queries;
    size_t query_count;
    pmix_info_cbfunc_t answer;
    void *asker;
};

struct answers {
    pmix_info_t *items;
    size_t count;
    size_t room;
};

static const struct keel_tool_host *host;
static pmix_proc_t self;
static pmix_nspace_t job;
static int errands[2];
static char folder[PATH_MAX];

static pmix_status_t send_errand(struct errand errand)
{
    return write(errands[1], &errand, sizeof errand) == sizeof errand ? PMIX_SUCCESS : PMIX_ERROR;
}

static bool is_own_user(const pmix_info_t *info, size_t count)
{
    for (size_t index = 0; index < count; index++)
        if (PMIX_CHECK_KEY(&info[index], PMIX_USERID))
            return info[index].value.data.uint32 == geteuid();
    return false;
}

static void on_tool(pmix_info_t *info, size_t count, pmix_tool_connection_cbfunc_t admit,
                    void *asker)
{
    static unsigned tools;
    pmix_proc_t name = {0};

    snprintf(name.nspace, sizeof name.nspace, "keel-%d-tool-%u", (int)getpid(), ++tools);
    admit(is_own_user(info, count) ? PMIX_SUCCESS : PMIX_ERR_NO_PERMISSIONS, &name, asker);
}

static pmix_status_t on_query(pmix_proc_t *tool, pmix_query_t *queries, size_t count,
                              pmix_info_cbfunc_t answer, void *asker)
{
    (void)tool;
    return count > 0 ? send_errand((struct errand){queries, count, answer, asker})
                     : PMIX_ERR_BAD_PARAM;
}

static pmix_status_t on_event(pmix_status_t code, const pmix_proc_t *source,
                              pmix_data_range_t range, pmix_info_t info[], size_t count,
                              pmix_op_cbfunc_t done, void *asker)
{
    (void)source, (void)range, (void)info, (void)count, (void)done, (void)asker;

    if (code == PMIX_DEBUGGER_RELEASE)
        send_errand((struct errand){0});
    return PMIX_OPERATION_SUCCEEDED;
}

/* A query that names no job, or no host, is for this one. */
static const char *qualifier_of(const pmix_query_t *query, const char *key, const char *otherwise)
{
    for (size_t index = 0; index < query->nqual; index++) {
        const pmix_info_t *qualifier = &query->qualifiers[index];

        if (PMIX_CHECK_KEY(qualifier, key) && qualifier->value.type == PMIX_STRING)
            return qualifier->value.data.string;
    }
    return otherwise;
}

static pmix_proc_state_t state_of(struct keel_rank_process process)
{
    if (process.has_ended)
        return PMIX_PROC_STATE_TERMINATED;
    return process.id ? PMIX_PROC_STATE_RUNNING : PMIX_PROC_STATE_LAUNCH_UNDERWAY;
}

/* Loading copies the table, texts and all. A NULL host stands for any. */
static bool load_table(pmix_info_t *info, const char *key, const char *only_host)
{
    pmix_proc_info_t *rows = calloc((size_t)host->count_ranks() + 1, sizeof *rows);
    pmix_data_array_t table = {.type = PMIX_PROC_INFO, .array = rows};

    for (int rank = 0; rows && rank < host->count_ranks(); rank++) {
        struct keel_rank_process process = host->describe_rank(rank);

        if (only_host && strcmp(process.host, only_host) != 0)
            continue;

        pmix_proc_info_t *row = &rows[table.size++];
        PMIX_LOAD_PROCID(&row->proc, job, (pmix_rank_t)rank);
        row->hostname = (char *)process.host;
        row->executable_name = (char *)process.program;
        row->pid = process.id;
        row->state = state_of(process);
    }

    bool loaded = rows && PMIx_Info_load(info, key, &table, PMIX_DATA_ARRAY) == PMIX_SUCCESS;
    free(rows);
    return loaded;
}

static bool load_answer(pmix_info_t *info, const pmix_query_t *query, const char *key)
{
    char own_host[HOST_NAME_MAX + 1] = "";

    if (strcmp(key, PMIX_QUERY_NAMESPACES) == 0)
        return PMIx_Info_load(info, key, job, PMIX_STRING) == PMIX_SUCCESS;
    if (strcmp(qualifier_of(query, PMIX_NSPACE, job), job) != 0)
        return false;
    if (strcmp(key, PMIX_QUERY_PROC_TABLE) == 0)
        return load_table(info, key, NULL);

    gethostname(own_host, sizeof own_host - 1);
    return strcmp(key, PMIX_QUERY_LOCAL_PROC_TABLE) == 0 &&
           load_table(info, key, qualifier_of(query, PMIX_HOSTNAME, own_host));
}

static void free_answers(void *context)
{
    struct answers *answers = context;

    PMIX_INFO_FREE(answers->items, answers->room);
    free(answers);
}

static void answer_queries(const struct errand *errand)
{
    const pmix_query_t *end = errand->queries + errand->query_count;
    struct answers *answers = calloc(1, sizeof *answers);

    if (!answers) {
        errand->answer(PMIX_ERR_NOMEM, NULL, 0, errand->asker, NULL, NULL);
        return;
    }

    for (const pmix_query_t *query = errand->queries; query < end; query++)
        for (char **key = query->keys; key && *key; key++)
            answers->room++;
    PMIX_INFO_CREATE(answers->items, answers->room);

    for (const pmix_query_t *query = errand->queries; answers->items && query < end; query++)
        for (char **key = query->keys; key && *key; key++)
            answers->count += load_answer(&answers->items[answers->count], query, *key);

    pmix_status_t status = answers->count == 0              ? PMIX_ERR_NOT_FOUND
                           : answers->count < answers->room ? PMIX_ERR_PARTIAL_SUCCESS
                                                            : PMIX_SUCCESS;
    errand->answer(status, answers->items, answers->count, errand->asker, free_answers, answers);
}

static void progress(void)
{
    struct errand errand;

    while (read(errands[0], &errand, sizeof errand) == sizeof errand) {
        if (errand.queries)
            answer_queries(&errand);
        else
            host->release();
    }
}

static void announce_hold(void)
{
    PMIx_Notify_event(PMIX_READY_FOR_DEBUG, &self, PMIX_RANGE_LOCAL, NULL, 0, NULL, NULL);
}

/* libpmix may delete the folder that it is given, with all in it. Tools search below TMPDIR. */
static bool make_folder(struct keel_error *error)
{
    const char *parent = getenv("TMPDIR");

    parent = parent && *parent ? parent : "/tmp";
    snprintf(folder, sizeof folder, "%s/keel-pmix-XXXXXX", parent);
    return mkdtemp(folder) ||
           keel_fail(error, "cannot make a folder for PMIx tools in %s: %s; check TMPDIR", parent,
                     strerror(errno));
}

static int open_server(const struct keel_tool_host *tool_host, struct keel_error *error)
{
    static pmix_server_module_t module = {
        .tool_connected = on_tool,
        .query = on_query,
        .notify_event = on_event,
    };
    pmix_info_t info[4] = {0};

    host = tool_host;
    snprintf(self.nspace, sizeof self.nspace, "keel-%d-mpiexec", (int)getpid());
    snprintf(job, sizeof job, "keel-%d", (int)getpid());
    if (pipe2(errands, O_CLOEXEC | O_NONBLOCK) != 0) {
        keel_fail(error, "cannot open a pipe for PMIx tools: %s", strerror(errno));
        return -1;
    }
    if (!make_folder(error))
        return -1;

    PMIx_Info_load(&info[0], PMIX_SERVER_TOOL_SUPPORT, &(bool){true}, PMIX_BOOL);
    PMIx_Info_load(&info[1], PMIX_SERVER_NSPACE, self.nspace, PMIX_STRING);
    PMIx_Info_load(&info[2], PMIX_SERVER_RANK, &self.rank, PMIX_PROC_RANK);
    PMIx_Info_load(&info[3], PMIX_SERVER_TMPDIR, folder, PMIX_STRING);
    pmix_status_t status = PMIx_server_init(&module, info, sizeof info / sizeof *info);
    PMIX_INFO_DESTRUCT(&info[1]);
    PMIX_INFO_DESTRUCT(&info[3]);

    if (status == PMIX_SUCCESS)
        return errands[0];

    rmdir(folder);
    keel_fail(error, "cannot start a PMIx server for tools: %s", PMIx_Error_string(status));
    return -1;
}

static void close_server(void)
{
    PMIx_server_finalize();
    rmdir(folder);
}

const struct keel_tool_server tool_server = {
    .size = sizeof tool_server,
    .open = open_server,
    .progress = progress,
    .announce_hold = announce_hold,
    .close = close_server,
};
