! A profiler in Fortran, with one of each kind of name that docs/fortran.md gives for mpi_f08.
module counts
  integer :: barriers = 0, sends = 0, isends = 0
end module

subroutine MPI_Barrier_f08(comm, ierror)
  use mpi_f08, only: MPI_Comm, PMPI_Barrier
  use counts
  type(MPI_Comm), intent(in) :: comm
  integer, optional, intent(out) :: ierror

  barriers = barriers + 1
  call PMPI_Barrier(comm, ierror)
end subroutine

subroutine MPI_Send_f08ts(buf, count, datatype, dest, tag, comm, ierror)
  use mpi_f08, only: MPI_Comm, MPI_Datatype, PMPI_Send
  use counts
  type(*), intent(in) :: buf(..)
  integer, intent(in) :: count, dest, tag
  type(MPI_Datatype), intent(in) :: datatype
  type(MPI_Comm), intent(in) :: comm
  integer, optional, intent(out) :: ierror

  sends = sends + 1
  call PMPI_Send(buf, count, datatype, dest, tag, comm, ierror)
end subroutine

subroutine MPI_Isend_f08ts(buf, count, datatype, dest, tag, comm, request, ierror) &
  bind(c, name='MPI_Isend_f08ts')
  use mpi_f08, only: MPI_Comm, MPI_Datatype, MPI_Request, PMPI_Isend
  use counts
  type(*), asynchronous, intent(in) :: buf(..)
  integer, intent(in) :: count, dest, tag
  type(MPI_Datatype), intent(in) :: datatype
  type(MPI_Comm), intent(in) :: comm
  type(MPI_Request), intent(out) :: request
  integer, optional, intent(out) :: ierror

  isends = isends + 1
  call PMPI_Isend(buf, count, datatype, dest, tag, comm, request, ierror)
end subroutine

program profiled
  use mpi_f08
  use checks
  use counts
  implicit none
  integer, asynchronous :: sent(4) = [1, 2, 3, 4], got(4)
  type(MPI_Request) :: request

  call MPI_Init()
  call MPI_Isend(sent(1:4:2), 2, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request)
  call MPI_Send(sent(2:4:2), 2, MPI_INTEGER, 0, 0, MPI_COMM_SELF)
  call MPI_Recv(got(1:2), 2, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)
  call MPI_Recv(got(3:4), 2, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call MPI_Barrier(MPI_COMM_SELF)
  call check(all(got == [1, 3, 2, 4]) .and. all([barriers, sends, isends] == 1), 'each call once')
  call MPI_Finalize()
end program
