/* A PMIx tool: connects to an mpiexec, prints its process table, and releases its ranks if asked.
 */
#undef NDEBUG
#include <pmix_tool.h>

#include <assert.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

static sem_t held;

static void on_hold(size_t handler, pmix_status_t status, const pmix_proc_t *source,
                    pmix_info_t info[], size_t count, pmix_info_t results[], size_t result_count,
                    pmix_event_notification_cbfunc_fn_t done, void *context)
{
    (void)handler, (void)status, (void)source, (void)info, (void)count;

    done(PMIX_EVENT_ACTION_COMPLETE, results, result_count, NULL, NULL, context);
    sem_post(&held);
}

/* NULL if there is no answer. */
static pmix_value_t *ask(const char *key, const char *job)
{
    pmix_info_t qualifier = {0};
    pmix_query_t query = {(char *[]){(char *)key, NULL}, job ? &qualifier : NULL, job != NULL};
    pmix_info_t *answers = NULL;
    size_t count = 0;

    if (job)
        PMIx_Info_load(&qualifier, PMIX_NSPACE, job, PMIX_STRING);
    return PMIx_Query_info(&query, 1, &answers, &count) == PMIX_SUCCESS ? &answers->value : NULL;
}

static void print_table(const char *key, const char *job)
{
    const pmix_data_array_t *table = ask(key, job)->data.darray;
    const pmix_proc_info_t *rows = table->array;

    for (size_t index = 0; index < table->size; index++)
        printf("%s %u %s %d %s\n", key, rows[index].proc.rank, rows[index].hostname,
               (int)rows[index].pid, rows[index].executable_name);
}

int main(int count, char **arguments)
{
    pid_t server = (pid_t)strtol(arguments[1], NULL, 10);
    bool releases = count > 2;
    pmix_info_t info = {0};
    pmix_proc_t self;

    PMIx_Info_load(&info, PMIX_SERVER_PIDINFO, &server, PMIX_PID);
    if (PMIx_tool_init(&self, &info, 1) != PMIX_SUCCESS)
        return EXIT_FAILURE;

    if (releases) {
        sem_init(&held, 0, 0);
        PMIx_Register_event_handler(&(pmix_status_t){PMIX_READY_FOR_DEBUG}, 1, NULL, 0, on_hold,
                                    NULL, NULL);
        sem_wait(&held);
    }

    const char *job = ask(PMIX_QUERY_NAMESPACES, NULL)->data.string;
    print_table(PMIX_QUERY_PROC_TABLE, job);
    print_table(PMIX_QUERY_LOCAL_PROC_TABLE, job);
    assert(!ask(PMIX_QUERY_PROC_TABLE, "another job"));
    fflush(stdout);

    if (releases)
        PMIx_Notify_event(PMIX_DEBUGGER_RELEASE, &self, PMIX_RANGE_SESSION, NULL, 0, NULL, NULL);

    /* Only this makes sure that the event has left. */
    PMIx_tool_finalize();
    _Exit(0);
}
