/* Ports and names within one job, and each way in which they are refused.
 * ranks: 2 4
 */
#include "mixed.h"

static char port[MPI_MAX_PORT_NAME];

static int connect_within(const char *seconds, const char *name)
{
    MPI_Comm inter;
    MPI_Info info;

    MPI_Info_create(&info);
    MPI_Info_set(info, "timeout", seconds);
    int code = MPI_Comm_connect(name, info, 0, MPI_COMM_SELF, &inter);

    CHECK(inter == MPI_COMM_NULL);
    MPI_Info_free(&info);
    return code;
}

static void test_names(void)
{
    char service[300];

    if (rank == 1) {
        MPI_Open_port(MPI_INFO_NULL, port);
        CHECK_EQUAL(MPI_Publish_name("ocean", MPI_INFO_NULL, port), MPI_SUCCESS);
    }
    MPI_Barrier(MPI_COMM_WORLD);

    CHECK_EQUAL(MPI_Lookup_name("ocean", MPI_INFO_NULL, port), MPI_SUCCESS);
    CHECK_FAILS(MPI_Lookup_name("land", MPI_INFO_NULL, port), MPI_ERR_NAME, "\"land\" is not");
    CHECK_FAILS(MPI_Publish_name("ocean", MPI_INFO_NULL, port), MPI_ERR_SERVICE, "already");
    CHECK_FAILS(MPI_Unpublish_name("ocean", MPI_INFO_NULL, "x"), MPI_ERR_SERVICE, "that port");

    snprintf(service, sizeof service, "%0*d", 256, 0);
    CHECK_FAILS(MPI_Publish_name(service, MPI_INFO_NULL, port), MPI_ERR_SERVICE, "over 255");
    MPI_Barrier(MPI_COMM_WORLD);

    if (rank == 0) {
        CHECK_EQUAL(MPI_Unpublish_name("ocean", MPI_INFO_NULL, port), MPI_SUCCESS);
        CHECK_FAILS(MPI_Lookup_name("ocean", MPI_INFO_NULL, port), MPI_ERR_NAME, "is not");
    }
}

static void test_mangled_names(void)
{
    char mangled[MPI_MAX_PORT_NAME];

    for (size_t place = 0; port[place]; place++) {
        memcpy(mangled, port, sizeof port);
        mangled[place] = port[place] == '0' ? '1' : '0';
        CHECK_FAILS(connect_within("9", mangled), MPI_ERR_PORT, "not a whole name");
        mangled[place] = '\0';
        CHECK_FAILS(connect_within("9", mangled), MPI_ERR_PORT, "not a whole name");
    }
    CHECK_FAILS(connect_within("9", NULL), MPI_ERR_PORT, "NULL");
    CHECK_FAILS(connect_within("soon", port), MPI_ERR_INFO_VALUE, "\"soon\"");
}

/* The caller that has given up is not the one that is accepted. */
static void test_connecting(void)
{
    MPI_Comm half;
    MPI_Comm inter;

    if (rank == 0)
        CHECK_FAILS(connect_within("0", port), MPI_ERR_PORT, "MPI_Comm_accept was not called");

    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
    if (rank % 2)
        CHECK_EQUAL(MPI_Comm_accept(port, MPI_INFO_NULL, 0, half, &inter), MPI_SUCCESS);
    else
        CHECK_EQUAL(MPI_Comm_connect(port, MPI_INFO_NULL, 0, half, &inter), MPI_SUCCESS);

    check_mixed(&inter, rank % 2);
    MPI_Comm_free(&half);
}

static void test_closing(void)
{
    MPI_Comm inter;

    CHECK_FAILS(MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter), MPI_ERR_PORT,
                rank == 0 ? "another process" : "on rank 0");

    if (rank == 1) {
        CHECK_EQUAL(MPI_Close_port(port), MPI_SUCCESS);
        CHECK_FAILS(MPI_Close_port(port), MPI_ERR_PORT, "closed");
    }
    CHECK_FAILS(connect_within("100", port), MPI_ERR_PORT, "the port is closed");
}

int main(void)
{
    MPI_Comm inter;

    start_test();
    return_errors();

    test_names();
    test_mangled_names();
    test_connecting();
    test_closing();
    CHECK_FAILS(MPI_Comm_join(-1, &inter), MPI_ERR_ARG, "no connected socket");
    CHECK_FAILS(MPI_Comm_spawn("x", NULL, -1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter, NULL),
                MPI_ERR_ARG, rank == 0 ? "maxprocs is -1" : "on rank 0");
    return MPI_Finalize();
}
