/* The many forms of reading and writing. Each only says what it is. */
#include "io/access.h"
#include "procedures.h"

int mpi_file_read_at(struct file *fh, MPI_Offset offset, void *buf, MPI_Count count,
                     struct datatype *datatype, MPI_Status *status)
{
    return access_now(&(struct call){fh, READS | AT_OFFSET, buf, count, datatype, offset}, status);
}

int mpi_file_iread_at(struct file *fh, MPI_Offset offset, void *buf, MPI_Count count,
                      struct datatype *datatype, struct request **request)
{
    return access_with_request(&(struct call){fh, READS | AT_OFFSET, buf, count, datatype, offset},
                               request);
}

int mpi_file_read(struct file *fh, void *buf, MPI_Count count, struct datatype *datatype,
                  MPI_Status *status)
{
    return access_now(&(struct call){fh, READS, buf, count, datatype, 0}, status);
}

int mpi_file_iread(struct file *fh, void *buf, MPI_Count count, struct datatype *datatype,
                   struct request **request)
{
    return access_with_request(&(struct call){fh, READS, buf, count, datatype, 0}, request);
}

int mpi_file_read_shared(struct file *fh, void *buf, MPI_Count count, struct datatype *datatype,
                         MPI_Status *status)
{
    return access_now(&(struct call){fh, READS | AT_SHARED, buf, count, datatype, 0}, status);
}

int mpi_file_iread_shared(struct file *fh, void *buf, MPI_Count count, struct datatype *datatype,
                          struct request **request)
{
    return access_with_request(&(struct call){fh, READS | AT_SHARED, buf, count, datatype, 0},
                               request);
}

int mpi_file_read_at_all(struct file *fh, MPI_Offset offset, void *buf, MPI_Count count,
                         struct datatype *datatype, MPI_Status *status)
{
    return access_now(
        &(struct call){fh, READS | AT_OFFSET | TOGETHER, buf, count, datatype, offset}, status);
}

int mpi_file_read_at_all_begin(struct file *fh, MPI_Offset offset, void *buf, MPI_Count count,
                               struct datatype *datatype)
{
    return access_begin(
        &(struct call){fh, READS | AT_OFFSET | TOGETHER, buf, count, datatype, offset});
}

int mpi_file_read_at_all_end(struct file *fh, void *buf, MPI_Status *status)
{
    return access_end(&(struct call){fh, READS | AT_OFFSET | TOGETHER, .buffer = buf}, status);
}

int mpi_file_read_all(struct file *fh, void *buf, MPI_Count count, struct datatype *datatype,
                      MPI_Status *status)
{
    return access_now(&(struct call){fh, READS | TOGETHER, buf, count, datatype, 0}, status);
}

int mpi_file_read_all_begin(struct file *fh, void *buf, MPI_Count count, struct datatype *datatype)
{
    return access_begin(&(struct call){fh, READS | TOGETHER, buf, count, datatype, 0});
}

int mpi_file_read_all_end(struct file *fh, void *buf, MPI_Status *status)
{
    return access_end(&(struct call){fh, READS | TOGETHER, .buffer = buf}, status);
}

int mpi_file_read_ordered(struct file *fh, void *buf, MPI_Count count, struct datatype *datatype,
                          MPI_Status *status)
{
    return access_now(&(struct call){fh, READS | IN_ORDER, buf, count, datatype, 0}, status);
}

int mpi_file_read_ordered_begin(struct file *fh, void *buf, MPI_Count count,
                                struct datatype *datatype)
{
    return access_begin(&(struct call){fh, READS | IN_ORDER, buf, count, datatype, 0});
}

int mpi_file_read_ordered_end(struct file *fh, void *buf, MPI_Status *status)
{
    return access_end(&(struct call){fh, READS | IN_ORDER, .buffer = buf}, status);
}

int mpi_file_write_at(struct file *fh, MPI_Offset offset, const void *buf, MPI_Count count,
                      struct datatype *datatype, MPI_Status *status)
{
    return access_now(&(struct call){fh, WRITES | AT_OFFSET, buf, count, datatype, offset}, status);
}

int mpi_file_iwrite_at(struct file *fh, MPI_Offset offset, const void *buf, MPI_Count count,
                       struct datatype *datatype, struct request **request)
{
    return access_with_request(&(struct call){fh, WRITES | AT_OFFSET, buf, count, datatype, offset},
                               request);
}

int mpi_file_write(struct file *fh, const void *buf, MPI_Count count, struct datatype *datatype,
                   MPI_Status *status)
{
    return access_now(&(struct call){fh, WRITES, buf, count, datatype, 0}, status);
}

int mpi_file_iwrite(struct file *fh, const void *buf, MPI_Count count, struct datatype *datatype,
                    struct request **request)
{
    return access_with_request(&(struct call){fh, WRITES, buf, count, datatype, 0}, request);
}

int mpi_file_write_shared(struct file *fh, const void *buf, MPI_Count count,
                          struct datatype *datatype, MPI_Status *status)
{
    return access_now(&(struct call){fh, WRITES | AT_SHARED, buf, count, datatype, 0}, status);
}

int mpi_file_iwrite_shared(struct file *fh, const void *buf, MPI_Count count,
                           struct datatype *datatype, struct request **request)
{
    return access_with_request(&(struct call){fh, WRITES | AT_SHARED, buf, count, datatype, 0},
                               request);
}

int mpi_file_write_at_all(struct file *fh, MPI_Offset offset, const void *buf, MPI_Count count,
                          struct datatype *datatype, MPI_Status *status)
{
    return access_now(
        &(struct call){fh, WRITES | AT_OFFSET | TOGETHER, buf, count, datatype, offset}, status);
}

int mpi_file_write_at_all_begin(struct file *fh, MPI_Offset offset, const void *buf,
                                MPI_Count count, struct datatype *datatype)
{
    return access_begin(
        &(struct call){fh, WRITES | AT_OFFSET | TOGETHER, buf, count, datatype, offset});
}

int mpi_file_write_at_all_end(struct file *fh, const void *buf, MPI_Status *status)
{
    return access_end(&(struct call){fh, WRITES | AT_OFFSET | TOGETHER, .buffer = buf}, status);
}

int mpi_file_write_all(struct file *fh, const void *buf, MPI_Count count, struct datatype *datatype,
                       MPI_Status *status)
{
    return access_now(&(struct call){fh, WRITES | TOGETHER, buf, count, datatype, 0}, status);
}

int mpi_file_write_all_begin(struct file *fh, const void *buf, MPI_Count count,
                             struct datatype *datatype)
{
    return access_begin(&(struct call){fh, WRITES | TOGETHER, buf, count, datatype, 0});
}

int mpi_file_write_all_end(struct file *fh, const void *buf, MPI_Status *status)
{
    return access_end(&(struct call){fh, WRITES | TOGETHER, .buffer = buf}, status);
}

int mpi_file_write_ordered(struct file *fh, const void *buf, MPI_Count count,
                           struct datatype *datatype, MPI_Status *status)
{
    return access_now(&(struct call){fh, WRITES | IN_ORDER, buf, count, datatype, 0}, status);
}

int mpi_file_write_ordered_begin(struct file *fh, const void *buf, MPI_Count count,
                                 struct datatype *datatype)
{
    return access_begin(&(struct call){fh, WRITES | IN_ORDER, buf, count, datatype, 0});
}

int mpi_file_write_ordered_end(struct file *fh, const void *buf, MPI_Status *status)
{
    return access_end(&(struct call){fh, WRITES | IN_ORDER, .buffer = buf}, status);
}
