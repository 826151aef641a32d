! small.c, with mpi_f08 if F08 is defined, and otherwise with mpif.h.
program small
#ifdef F08
  use mpi_f08
  implicit none
  type(MPI_Status) :: status
#else
  implicit none
  include 'mpif.h'
  integer :: status(MPI_STATUS_SIZE)
#endif
  integer, parameter :: batches = 50, turns = 2000
  double precision :: message(1) = 0, best = 1, start
  integer :: rank, ranks, batch, turn, e

  call MPI_Init(e)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, e)

  do batch = 1, batches
    start = MPI_Wtime()
    do turn = 1, turns
      if (rank == 0) call MPI_Send(message, 1, MPI_DOUBLE_PRECISION, ranks - 1, 0, MPI_COMM_WORLD, e)
      call MPI_Recv(message, 1, MPI_DOUBLE_PRECISION, ranks - 1 - rank, 0, MPI_COMM_WORLD, status, e)
      if (rank == 1) call MPI_Send(message, 1, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, e)
    end do
    best = min(best, (MPI_Wtime() - start)/turns/ranks)
  end do

  if (rank == 0) print '(f0.1)', best*1d9
  call MPI_Finalize(e)
end program
