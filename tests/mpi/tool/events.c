/* Each unexpected message is told to a tool, or counted as dropped.
 * ranks: 1
 */
#include "check.h"

enum {
    MESSAGES = 1000
};

static int told;
static MPI_Count dropped;
static bool is_freed;
static MPI_Count start;
static MPI_Aint offsets[3];

static void on_event(MPI_T_event_instance event, MPI_T_event_registration registration,
                     MPI_T_cb_safety safety, void *user_data)
{
    _Alignas(MPI_Count) char copy[32];
    MPI_Count number;
    int tag;

    (void)registration, (void)safety;
    CHECK(user_data == &told && !is_freed);
    MPI_T_event_read(event, 2, &tag);
    MPI_T_event_copy(event, copy);
    memcpy(&number, copy + offsets[0], sizeof number);
    CHECK(tag == told++ && number == (MPI_Count)sizeof(int));

    MPI_T_event_get_source(event, &tag);
    MPI_T_event_get_timestamp(event, &number);
    CHECK(tag == 0 && number >= start);
}

static void on_drop(MPI_Count count, MPI_T_event_registration registration, int source,
                    MPI_T_cb_safety safety, void *user_data)
{
    (void)registration, (void)source, (void)safety, (void)user_data;
    dropped += count;
}

static void on_free(MPI_T_event_registration registration, MPI_T_cb_safety safety, void *flag)
{
    (void)registration, (void)safety;
    *(bool *)flag = true;
}

static void describe(int index)
{
    MPI_Datatype types[3];
    MPI_Count ticks;
    int count = 3;

    MPI_T_event_get_info(index, NULL, NULL, NULL, types, offsets, &count, NULL, NULL, NULL, NULL,
                         NULL);
    CHECK(count == 3 && types[0] == MPI_COUNT && types[2] == MPI_INT);

    MPI_T_source_get_num(&count);
    MPI_T_source_get_info(count - 1, NULL, NULL, NULL, NULL, NULL, &ticks, NULL, NULL);
    CHECK_EQUAL(ticks, 1000000000);
    MPI_T_source_get_timestamp(0, &start);
}

static void hints(MPI_T_event_registration registration)
{
    MPI_Info info;

    CHECK_EQUAL(MPI_T_event_handle_get_info(registration, &info), MPI_SUCCESS);
    CHECK_EQUAL(MPI_T_event_callback_set_info(registration, MPI_T_CB_REQUIRE_NONE, info), 0);
    MPI_Info_free(&info);
    CHECK_EQUAL(MPI_T_event_callback_get_info(registration, MPI_T_CB_REQUIRE_NONE, &info), 0);
    CHECK_EQUAL(MPI_T_event_handle_set_info(registration, info), MPI_SUCCESS);
    MPI_Info_free(&info);
}

int main(void)
{
    MPI_T_event_registration registration;
    int index;

    start_test();
    MPI_T_init_thread(MPI_THREAD_SINGLE, &index);
    MPI_T_event_get_index("engine.unexpected_message", &index);
    describe(index);

    MPI_T_event_handle_alloc(index, NULL, MPI_INFO_NULL, &registration);
    MPI_T_event_register_callback(registration, MPI_T_CB_REQUIRE_THREAD_SAFE, MPI_INFO_NULL, &told,
                                  on_event);
    MPI_T_event_set_dropped_handler(registration, on_drop);
    hints(registration);

    for (int tag = 0; tag < MESSAGES; tag++)
        MPI_Send(&tag, 1, MPI_INT, 0, tag, MPI_COMM_SELF);
    MPI_Probe(0, MESSAGES - 1, MPI_COMM_SELF, MPI_STATUS_IGNORE);

    MPI_T_event_handle_free(registration, &is_freed, on_free);
    CHECK(is_freed && told > 0 && told + dropped == MESSAGES);
    CHECK_EQUAL(MPI_T_event_handle_free(registration, NULL, NULL), MPI_T_ERR_INVALID_HANDLE);

    MPI_T_finalize();
    return MPI_Finalize();
}
