! What another MPI's modules make a program import. -DF08 takes mpi_f08 instead of mpi.
program modules
#ifdef F08
  use mpi_f08
#else
  use mpi
#endif
  use checks
  implicit none
  type(MPI_Comm) :: one, other
  character(MPI_MAX_LIBRARY_VERSION_STRING) :: version
  integer :: sizes(5), ranks, total, e

  call MPI_Init(e)
  call MPI_Sizeof(1.0, sizes(1), e)
  call MPI_Sizeof([1d0], sizes(2), e)
  call MPI_Sizeof([1_2], sizes(3), e)
  call MPI_Sizeof((1.0, 1.0), sizes(4), e)
  call MPI_Sizeof((1d0, 1d0), sizes(5), e)
  call check(all(sizes == [4, 8, 2, 8, 16]), 'sizes')

  one%MPI_VAL = 1
  other%MPI_VAL = 2
  call check(one == one .and. one /= other .and. .not. one == other, 'comparisons')

  total = 1
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, e)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, e)
  call MPI_Get_library_version(version, sizes(1), e)
  call check(ranks == 2 .and. total == 2 .and. version(1:4) == 'Keel', 'the job')
  call MPI_Finalize(e)
end program
