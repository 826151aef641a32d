/* Reading the performance variables, after MPI_T_init_thread and MPI_T_pvar_session_create. */
#ifndef KEEL_TESTS_GAUGE_H
#define KEEL_TESTS_GAUGE_H

#include "check.h"

static MPI_T_pvar_session session;

static inline MPI_T_pvar_handle gauge(const char *variable, int class)
{
    MPI_T_pvar_handle handle;
    int index;
    int values;

    CHECK_EQUAL(MPI_T_pvar_get_index(variable, class, &index), MPI_SUCCESS);
    CHECK_EQUAL(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &values), MPI_SUCCESS);
    CHECK_EQUAL(values, 1);
    return handle;
}

static inline long long reading(MPI_T_pvar_handle handle)
{
    unsigned long long value;

    CHECK_EQUAL(MPI_T_pvar_read(session, handle, &value), MPI_SUCCESS);
    return (long long)value;
}

#endif
