/* Control variables are the settings, and performance variables count what really happens.
 * ranks: 2
 */
#include "gauge.h"

#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static char name[256];
static int length;
static int count;

static MPI_T_cvar_handle control(const char *setting)
{
    MPI_T_cvar_handle handle;
    int index;

    CHECK_EQUAL(MPI_T_cvar_get_index(setting, &index), MPI_SUCCESS);
    CHECK_EQUAL(MPI_T_cvar_handle_alloc(index, NULL, &handle, &count), MPI_SUCCESS);
    return handle;
}

static void write_settings(void)
{
    MPI_T_cvar_handle credit = control("engine.credit");
    MPI_T_cvar_handle transport = control("transport");
    char before[1024];
    MPI_Count bytes;

    CHECK_EQUAL(MPI_T_cvar_write(credit, &(MPI_Count){-1}), MPI_T_ERR_INVALID);
    CHECK_EQUAL(MPI_T_cvar_write(credit, &(MPI_Count){1 << 20}), MPI_SUCCESS);
    MPI_T_cvar_read(credit, &bytes);
    CHECK_EQUAL(bytes, 1 << 20);

    MPI_T_cvar_read(transport, before);
    CHECK_EQUAL(MPI_T_cvar_write(transport, "pigeon"), MPI_T_ERR_INVALID);
    MPI_T_cvar_read(transport, name);
    CHECK(strcmp(name, before) == 0);

    start_test();
    CHECK_EQUAL(MPI_T_cvar_write(credit, &bytes), MPI_T_ERR_CVAR_SET_NEVER);
    MPI_T_cvar_handle_free(&transport);
    MPI_T_cvar_handle_free(&credit);
    CHECK_EQUAL(MPI_T_cvar_read(credit, &bytes), MPI_T_ERR_INVALID_HANDLE);
}

static void describe_settings(void)
{
    MPI_Datatype type;
    MPI_T_enum choices;
    int index;

    MPI_T_cvar_get_index("engine.credit", &index);
    length = 7;
    MPI_T_cvar_get_info(index, name, &length, NULL, &type, &choices, NULL, &count, NULL, NULL);
    CHECK(strcmp(name, "engine") == 0 && length == 7 && count > 20 && type == MPI_COUNT);

    CHECK_EQUAL(MPI_T_enum_get_info(choices, &count, NULL, NULL), MPI_T_ERR_INVALID_HANDLE);
    CHECK_EQUAL(MPI_T_enum_get_item(choices, 0, &count, NULL, NULL), MPI_T_ERR_INVALID_HANDLE);
    CHECK_EQUAL(MPI_T_cvar_get_index("engine.debit", &index), MPI_T_ERR_INVALID_NAME);
}

/* Every variable and event is in exactly one category. */
static void categories(void)
{
    int totals[3];
    int indices[64];
    int found[4];

    MPI_T_cvar_get_num(&totals[0]);
    MPI_T_pvar_get_num(&totals[1]);
    MPI_T_event_get_num(&totals[2]);
    MPI_T_category_get_num(&count);

    for (int category = 0; category < count; category++) {
        MPI_T_category_get_info(category, NULL, NULL, NULL, NULL, &found[0], &found[1], &found[3]);
        MPI_T_category_get_num_events(category, &found[2]);
        CHECK_EQUAL(MPI_T_category_get_categories(category, found[3], indices), MPI_SUCCESS);
        for (int i = 0; i < 3; i++)
            totals[i] -= found[i];
    }
    CHECK(totals[0] == 0 && totals[1] == 0 && totals[2] == 0);

    MPI_T_category_get_index("engine", &count);
    MPI_T_category_get_cvars(count, 1, &indices[0]);
    MPI_T_category_get_pvars(count, 1, &indices[1]);
    MPI_T_category_get_events(count, 1, &indices[2]);
    MPI_T_cvar_get_index("engine.credit", &found[0]);
    MPI_T_pvar_get_index("engine.posted_receives", MPI_T_PVAR_CLASS_LEVEL, &found[1]);
    MPI_T_event_get_index("engine.unexpected_message", &found[2]);
    CHECK(memcmp(indices, found, 3 * sizeof(int)) == 0);
}

static void queue_lengths(void)
{
    MPI_T_pvar_handle posted = gauge("engine.posted_receives", MPI_T_PVAR_CLASS_LEVEL);
    MPI_T_pvar_handle unexpected = gauge("engine.unexpected_messages", MPI_T_PVAR_CLASS_LEVEL);
    MPI_Request request;

    MPI_Irecv(NULL, 0, MPI_INT, 0, 9, MPI_COMM_SELF, &request);
    for (int tag = 0; tag < 3; tag++)
        MPI_Send(NULL, 0, MPI_INT, 0, tag, MPI_COMM_SELF);
    MPI_Probe(0, 2, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    CHECK(reading(posted) == 1 && reading(unexpected) == 3);
    CHECK_EQUAL(MPI_T_pvar_stop(session, posted), MPI_T_ERR_PVAR_NO_STARTSTOP);

    MPI_Send(NULL, 0, MPI_INT, 0, 9, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(reading(posted), 0);
    MPI_T_pvar_handle_free(session, &posted);
}

static void send_to_self(int bytes)
{
    MPI_Sendrecv_replace(name, bytes, MPI_BYTE, 0, 5, 0, 5, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

static void bytes_by_transport(void)
{
    MPI_T_pvar_handle sent = gauge("transport.loopback.bytes_sent", MPI_T_PVAR_CLASS_AGGREGATE);
    unsigned long long value;

    send_to_self(1);
    MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES);
    send_to_self(20);
    MPI_T_pvar_readreset(session, sent, &value);
    CHECK_EQUAL(value, 20);

    MPI_T_pvar_write(session, sent, &(unsigned long long){1000});
    send_to_self(200);
    MPI_T_pvar_stop(session, sent);
    send_to_self(3);
    CHECK_EQUAL(reading(sent), 1200);
    MPI_T_pvar_reset(session, sent);
    CHECK_EQUAL(reading(sent), 0);
}

/* Rank 0 keeps rank 1 waiting, until that has slept. */
static void time_asleep(void)
{
    MPI_T_pvar_handle asleep = gauge("engine.time_asleep", MPI_T_PVAR_CLASS_TIMER);
    MPI_Datatype type;
    double seconds = 0;

    MPI_T_pvar_get_info(2, NULL, NULL, NULL, NULL, &type, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    CHECK(type == MPI_DOUBLE);

    MPI_T_pvar_start(session, asleep);
    while (seconds == 0) {
        if (rank == 0)
            usleep(5000);
        MPI_Barrier(WORLD);
        MPI_T_pvar_read(session, asleep, &seconds);
        MPI_Bcast(&seconds, 1, MPI_DOUBLE, 1, WORLD);
    }
    CHECK(seconds > 0);
}

int main(void)
{
    int changes[2];

    CHECK_EQUAL(MPI_T_cvar_get_num(&count), MPI_T_ERR_NOT_INITIALIZED);
    MPI_T_init_thread(MPI_THREAD_SINGLE, &count);
    CHECK_EQUAL(MPI_T_cvar_get_num(NULL), MPI_T_ERR_INVALID);

    MPI_T_category_changed(&changes[0]);
    write_settings();
    MPI_T_category_changed(&changes[1]);
    CHECK(changes[1] > changes[0]);
    describe_settings();
    categories();

    MPI_T_pvar_session_create(&session);

    /* Rank 1 must send nothing meanwhile, or that would be counted too. */
    if (rank == 0)
        queue_lengths();
    else
        send_to_self(1);
    MPI_Bcast(name, 1, MPI_BYTE, 0, MPI_COMM_WORLD);

    bytes_by_transport();
    time_asleep();
    MPI_T_pvar_session_free(&session);

    MPI_Finalize();
    CHECK_EQUAL(MPI_T_finalize(), MPI_SUCCESS);
    CHECK_EQUAL(MPI_T_finalize(), MPI_T_ERR_NOT_INITIALIZED);
    return 0;
}
