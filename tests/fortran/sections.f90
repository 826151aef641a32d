! Array sections with gaps in mpi_f08 and in the mpi module, on two ranks.
program sections
  use mpi_f08
  use checks
  implicit none
  type(MPI_Comm), parameter :: world = MPI_COMM_WORLD
  integer :: rank, other, trial, seed_size

  call MPI_Init()
  call check(MPI_SUBARRAYS_SUPPORTED .and. MPI_ASYNC_PROTECTS_NONBLOCKING, 'the promises')
  call MPI_Comm_rank(world, rank)
  other = 1 - rank

  call random_seed(size=seed_size)
  call random_seed(put=[(trial, trial=1, seed_size)])
  do trial = 1, 600
    call random_section(mod(trial, 3))
  end do

  call components
  call collectives
  call shared_section
  call one_sided
  call partitions
  call refusals
  call with_integer_handles(other)
  call MPI_Finalize()

contains
  integer function between(low, high)
    integer, intent(in) :: low, high
    real :: fraction

    call random_number(fraction)
    between = low + int(fraction*(high - low + 1))
  end function

  ! The model is the standard's: the call works on a contiguous copy of the section.
  subroutine random_section(manner)
    integer, intent(in) :: manner
    integer, asynchronous :: array(7, 6, 5)
    integer :: expected(7, 6, 5), sent(210), a(3), z(3), by(3), i, count
    integer, allocatable :: flat(:)
    type(MPI_Datatype) :: datatype
    type(MPI_Request) :: request

    do i = 1, 3
      a(i) = between(1, 2)
      z(i) = between(4, size(array, i))
      by(i) = between(1, 3)
      if (between(0, 3) == 0) then
        a(i) = 1
        z(i) = size(array, i)
        by(i) = 1
      else if (between(0, 3) == 0) then
        count = a(i)
        a(i) = z(i)
        z(i) = count
        by(i) = -by(i)
      end if
    end do

    array = -1
    expected = -1
    sent = [(i, i=1, 210)]
    allocate (flat(product((z - a)/by + 1)), source=-1)
    if (between(0, 1) == 0 .or. size(flat) < 5) then
      call MPI_Type_dup(MPI_INTEGER, datatype)
      count = between(0, size(flat))
      flat(:count) = sent(:count)
      i = count
    else
      call MPI_Type_vector(2, 2, 3, MPI_INTEGER, datatype)
      call MPI_Type_commit(datatype)
      count = between(1, size(flat)/5)
      call MPI_Sendrecv(sent, 4*count, MPI_INTEGER, 0, 0, flat, count, datatype, 0, 0, &
                        MPI_COMM_SELF, MPI_STATUS_IGNORE)
      i = 4*count
    end if
    expected(a(1):z(1):by(1), a(2):z(2):by(2), a(3):z(3):by(3)) = reshape(flat, (z - a)/by + 1)

    associate (part => array(a(1):z(1):by(1), a(2):z(2):by(2), a(3):z(3):by(3)))
      select case (manner)
      case (0)
        call MPI_Sendrecv(sent, i, MPI_INTEGER, other, 0, part, count, datatype, other, 0, world, &
                          MPI_STATUS_IGNORE)
      case (1)
        call MPI_Irecv(part, count, datatype, other, 0, world, request)
        call MPI_Send(sent, i, MPI_INTEGER, other, 0, world)
        call MPI_Wait(request, MPI_STATUS_IGNORE)
      case (2)
        call MPI_Iallgather(sent, i, MPI_INTEGER, part, count, datatype, MPI_COMM_SELF, request)
        call MPI_Wait(request, MPI_STATUS_IGNORE)
      end select
    end associate
    call check(all(array == expected), 'a random section')
    call MPI_Type_free(datatype)
  end subroutine

  subroutine components
    type point
      integer :: name
      double precision :: x
    end type
    type(point), asynchronous, target :: points(4)
    character(4), asynchronous :: words(3)
    type(MPI_Request) :: requests(2)
    type(MPI_Status) :: statuses(2)
    integer :: count

    points = point(7, 0)
    words = '....'
    call MPI_Irecv(points%x, 4, MPI_DOUBLE_PRECISION, other, 1, world, requests(1))
    call MPI_Irecv(words(:)(2:3), 6_MPI_COUNT_KIND, MPI_CHARACTER, other, 2, world, requests(2))
    call MPI_Barrier(world)
    call MPI_Send([1d0, 2d0, 3d0], 3, MPI_DOUBLE_PRECISION, other, 1, world)
    call MPI_Send('abcde', 5, MPI_CHARACTER, other, 2, world)
    call MPI_Waitall(2, requests, statuses)

    call MPI_Get_count(statuses(1), MPI_DOUBLE_PRECISION, count)
    call check(all(nint(points%x) == [1, 2, 3, 0]) .and. all(points%name == 7), 'a component')
    call check(count == 3 .and. all(words == ['.ab.', '.cd.', '.e..']), 'substrings')
  end subroutine

  subroutine collectives
    integer, asynchronous :: rows(2, 5)
    type(MPI_Request) :: request
    integer :: round

    rows = 0
    call MPI_Allreduce_init(rows(1, :), rows(2, :), 5, MPI_INTEGER, MPI_SUM, world, MPI_INFO_NULL, &
                            request)
    do round = 1, 2
      rows(1, :) = round*[1, 2, 3, 4, 5]
      call MPI_Start(request)
      call MPI_Wait(request, MPI_STATUS_IGNORE)
      call check(all(rows(2, :) == 2*rows(1, :)), 'each start reads the section afresh')
    end do
    call MPI_Request_free(request)

    rows(2, :) = rank + 1
    call MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, rows(2, :), [1, 2], [4, 0], &
                         MPI_INTEGER, world, request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(all(rows(2, :) == [2, 2, rank + 1, rank + 1, 1]), 'displacements count elements')
  end subroutine

  ! Each operation fills a part of the one section, and the program stores into the rest.
  subroutine shared_section
    integer, asynchronous :: grid(3, 3), own(2)
    type(MPI_Request) :: requests(2)

    grid = 0
    own = rank + [1, 3]
    call MPI_Iallgatherv(own(1), 1, MPI_INTEGER, grid(1:2, :), [1, 1], [0, 1], MPI_INTEGER, world, &
                         requests(1))
    call MPI_Iallgatherv(own(2), 1, MPI_INTEGER, grid(1:2, :), [1, 1], [2, 4], MPI_INTEGER, world, &
                         requests(2))
    grid(2, 2:3) = 9
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    call check(all([grid(1:2, :)] == [1, 2, 3, 9, 4, 9]), 'only what was received goes back')
  end subroutine

  subroutine one_sided
    integer, asynchronous :: memory(3), rows(3, 3)
    type(MPI_Win) :: window

    memory = 100
    rows = reshape([1, 0, 0, 2, 0, 0, 3, 0, 0], [3, 3])
    call MPI_Win_create(memory, 12_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, world, window)
    call MPI_Win_fence(0, window)
    call MPI_Get_accumulate(rows(1, :), 3, MPI_INTEGER, rows(3, :), 3, MPI_INTEGER, other, &
                            0_MPI_ADDRESS_KIND, 3, MPI_INTEGER, MPI_SUM, window)
    call MPI_Win_fence(0, window)
    call check(all(memory == [101, 102, 103]) .and. all(rows(3, :) == 100), 'an accumulate')
    call MPI_Win_free(window)
  end subroutine

  subroutine partitions
    integer, asynchronous :: sent(4, 3), got(6)
    type(MPI_Request) :: requests(2)

    call MPI_Psend_init(sent(1:4:2, 3:1:-1), 3, 2, MPI_INTEGER, other, 0, world, MPI_INFO_NULL, &
                        requests(1))
    call MPI_Precv_init(got, 1, 6, MPI_INTEGER, other, 0, world, MPI_INFO_NULL, requests(2))
    call MPI_Startall(2, requests)
    sent = reshape([5, 0, 6, 0, 3, 0, 4, 0, 1, 0, 2, 0], [4, 3])
    call MPI_Pready_range(0, 2, requests(1))
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    call check(all(got == [1, 2, 3, 4, 5, 6]), 'partitions')
    call MPI_Request_free(requests(1))
    call MPI_Request_free(requests(2))
  end subroutine

  subroutine refusals
    integer, asynchronous :: array(4, 3)
    type(MPI_Request) :: request
    integer :: e

    call MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN)
    call MPI_Irecv(array(1, :), 4, MPI_INTEGER, other, 0, world, request, e)
    call check(e == MPI_ERR_BUFFER, 'more than a section holds')
    call MPI_Irecv(array(1, :), -1, MPI_INTEGER, other, 0, world, request, e)
    call check(e == MPI_ERR_COUNT, 'a negative count')
    call MPI_Buffer_attach(array(1, :), 12, e)
    call check(e == MPI_ERR_BUFFER, 'memory with gaps')
    call MPI_Psend_init(array(1:3, :), 4, 2, MPI_INTEGER, other, 0, world, MPI_INFO_NULL, request, e)
    call check(e == MPI_ERR_BUFFER, 'partitions of several shapes')
  end subroutine
end program

subroutine with_integer_handles(other)
  use mpi
  use checks
  implicit none
  integer, intent(in) :: other
  integer, asynchronous :: rows(2, 3)
  integer :: request, e

  rows = reshape([1, 0, 2, 0, 3, 0], [2, 3])
  call MPI_Irecv(rows(2, :), 3, MPI_INTEGER, other, 0, MPI_COMM_WORLD, request, e)
  call MPI_Barrier(MPI_COMM_WORLD, e)
  call MPI_Send(rows(1, 3:1:-1), 3, MPI_INTEGER, other, 0, MPI_COMM_WORLD, e)
  call MPI_Wait(request, MPI_STATUS_IGNORE, e)
  call check(MPI_SUBARRAYS_SUPPORTED .and. all(rows(2, :) == [3, 2, 1]), 'the mpi module')
end subroutine
