/* What the tests of files share. */
#ifndef KEEL_TESTS_IO_KIT_H
#define KEEL_TESTS_IO_KIT_H

#include "../check.h"

#define WORLD MPI_COMM_WORLD
#define SCRATCH (MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE)

/* Errors on the file end the job. */
static inline MPI_File open_file(MPI_Comm comm, const char *name, int amode)
{
    MPI_File file;

    CHECK_EQUAL(MPI_File_open(comm, name, amode, MPI_INFO_NULL, &file), MPI_SUCCESS);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    return file;
}

static inline void set_hint(MPI_File file, const char *key, const char *value)
{
    MPI_Info info;

    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    MPI_File_set_info(file, info);
    MPI_Info_free(&info);
}

/* Gives this rank one in every `ways` elements. */
static inline void interleave(MPI_File file, MPI_Datatype element, int ways, int own)
{
    MPI_Datatype type;
    int width;

    MPI_Type_size(element, &width);
    MPI_Type_create_resized(element, 0, (MPI_Aint)ways * width, &type);
    MPI_Type_commit(&type);
    MPI_File_set_view(file, (MPI_Offset)own * width, element, type, "native", MPI_INFO_NULL);
    MPI_Type_free(&type);
}

static inline void publish(MPI_File file)
{
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    MPI_File_sync(file);
}

static inline int count_of(const MPI_Status *status, MPI_Datatype type)
{
    int count;

    MPI_Get_count(status, type, &count);
    return count;
}

#endif
