! Every kind of argument of mpif.h, or with -DMODULE of the mpi module, on three ranks. It is also
! built against the headers of MPICH and Open MPI, so it keeps to MPI-3.1.

module binding
#ifdef MODULE
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
end module

module callbacks
  use binding
  implicit none
  integer :: deleted = 0, last_code = 0, last_comm = 0
contains
  subroutine subtract(in, inout, length, datatype)
    integer :: length, datatype, in(length), inout(length)

    inout = merge(in - inout, -999, datatype == MPI_INTEGER)
  end subroutine

  subroutine add_state(comm, key, state, old, new, flag, ierror)
    integer :: comm, key, ierror
    integer(MPI_ADDRESS_KIND) :: state, old, new
    logical :: flag

    new = old + state
    flag = comm == MPI_COMM_WORLD .and. key /= MPI_KEYVAL_INVALID
    ierror = MPI_SUCCESS
  end subroutine

  subroutine count_deletion(comm, key, attribute, state, ierror)
    integer :: comm, key, ierror
    integer(MPI_ADDRESS_KIND) :: attribute, state

    if (comm /= MPI_COMM_NULL .and. key /= MPI_KEYVAL_INVALID) deleted = int(attribute/state)
    ierror = MPI_SUCCESS
  end subroutine

  subroutine note_error(comm, code)
    integer :: comm, code

    last_comm = comm
    last_code = code
  end subroutine

  subroutine query(state, status, ierror)
    integer(MPI_ADDRESS_KIND) :: state
    integer :: status(MPI_STATUS_SIZE), ierror

    status(MPI_SOURCE) = MPI_PROC_NULL
    status(MPI_TAG) = 4
    call MPI_Status_set_elements(status, MPI_REAL, int(state), ierror)
  end subroutine

  subroutine release(state, ierror)
    integer(MPI_ADDRESS_KIND) :: state
    integer :: ierror

    state = 0
    ierror = MPI_SUCCESS
  end subroutine

  subroutine cancel(state, complete, ierror)
    integer(MPI_ADDRESS_KIND) :: state
    logical :: complete
    integer :: ierror

    ierror = merge(MPI_SUCCESS, MPI_ERR_OTHER, complete .and. state > 0)
  end subroutine
end module

program classic
  use binding
  use callbacks
  use checks
  implicit none
  integer, parameter :: world = MPI_COMM_WORLD
  integer :: rank, ranks, next, previous, provided, parent, e

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, e)
  call check(provided >= MPI_THREAD_FUNNELED .and. provided <= MPI_THREAD_MULTIPLE, 'thread level')
  call MPI_Comm_rank(world, rank, e)
  call MPI_Comm_size(world, ranks, e)
  call MPI_Comm_get_parent(parent, e)
  next = mod(rank + 1, ranks)
  previous = mod(rank + ranks - 1, ranks)

  if (parent == MPI_COMM_NULL) then
    call strings
    call requests(3)
    call requests(1500)
    call sentinels
    call attributes
    call other_callbacks
    call datatypes
    call spawning
  else
    call answer_parent
  end if
  call MPI_Finalize(e)

contains
  subroutine strings
    character(MPI_MAX_LIBRARY_VERSION_STRING) :: version
    character(12) :: text
    integer :: info, length
    logical :: found

    call MPI_Get_library_version(version, length, e)
    call check(version(1:8) == 'Keel MPI' .and. length == len_trim(version), 'this is Keel')

    call MPI_Comm_set_name(world, '  all of us  ', e)
    call MPI_Comm_get_name(world, text, length, e)
    call check(text == '  all of us' .and. length == 11, 'a name keeps its leading blanks')

    call MPI_Info_create(info, e)
    call MPI_Info_set(info, ' key ', '  some value ', e)
    call MPI_Info_get(info, 'key', 4, text, found, e)
    call check(found .and. text == 'some', 'a value is trimmed and cut')
    call MPI_Info_get(info, 'other', 12, text, found, e)
    call check(.not. found .and. text == 'some', 'a missing key changes nothing')

    length = 6
    call MPI_Info_get_string(info, 'key', length, text, found, e)
    call check(text == 'some v' .and. length == 10, 'lengths count no terminator')
    call MPI_Info_free(info, e)
    call check(info == MPI_INFO_NULL, 'a freed handle')
  end subroutine

  subroutine requests(n)
    integer, intent(in) :: n
    integer, asynchronous :: got(n)
    integer :: handles(n), statuses(MPI_STATUS_SIZE, n), indices(n), i, done, count

    do i = 1, n
      call MPI_Irecv(got(i), 1, MPI_INTEGER, MPI_ANY_SOURCE, i, world, handles(i), e)
    end do
    call MPI_Send(2, 1, MPI_INTEGER, next, 2, world, e)
    call MPI_Waitany(n, handles, done, MPI_STATUS_IGNORE, e)
    call check(done == 2 .and. handles(2) == MPI_REQUEST_NULL, 'an index counts from 1')

    call MPI_Barrier(world, e)
    call MPI_Send(3, 1, MPI_INTEGER, next, 3, world, e)
    call MPI_Waitsome(n, handles, done, indices, statuses, e)
    call check(done == 1 .and. indices(1) == 3 .and. statuses(MPI_TAG, 1) == 3, 'so do several')

    call MPI_Barrier(world, e)
    do i = 1, n
      if (i /= 2 .and. i /= 3) call MPI_Send(i, 1, MPI_INTEGER, next, i, world, e)
    end do
    call MPI_Waitall(n, handles, statuses, e)
    call MPI_Get_count(statuses(:, 1), MPI_INTEGER, count, e)
    call check(all(got == [(i, i=1, n)]) .and. all(handles == MPI_REQUEST_NULL), 'all arrive')
    call check(statuses(MPI_SOURCE, 1) == previous .and. count == 1, 'a status')
    call check(all(statuses(MPI_SOURCE:MPI_TAG, 2) == [MPI_ANY_SOURCE, MPI_ANY_TAG]), 'empty one')

    call MPI_Waitany(n, handles, done, MPI_STATUS_IGNORE, e)
    call check(done == MPI_UNDEFINED .and. all(MPI_STATUS_IGNORE == 0), 'no index, and no status')
  end subroutine

  subroutine sentinels
    integer, volatile :: number
    double precision :: sum
    integer(MPI_ADDRESS_KIND) :: address(1)
    integer :: absolute, graph, sources, destinations
    logical :: weighted

    sum = rank
    call MPI_Allreduce(MPI_IN_PLACE, sum, 1, MPI_DOUBLE_PRECISION, MPI_SUM, world, e)
    call check(nint(sum) == 3, 'MPI_IN_PLACE')

    number = 70 + rank
    call MPI_Get_address(number, address(1), e)
    call MPI_Type_create_struct(1, [1], address, [MPI_INTEGER], absolute, e)
    call MPI_Type_commit(absolute, e)
    call MPI_Bcast(MPI_BOTTOM, 1, absolute, 1, world, e)
    call MPI_Type_free(absolute, e)
    call check(number == 71, 'MPI_BOTTOM')

    call MPI_Dist_graph_create_adjacent(world, 1, [previous], MPI_UNWEIGHTED, 1, [next], &
                                        MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph, e)
    call MPI_Dist_graph_neighbors_count(graph, sources, destinations, weighted, e)
    call check(.not. weighted, 'MPI_UNWEIGHTED')

    address = 0
    call MPI_Neighbor_alltoallw(rank, [1], address, [MPI_INTEGER], sources, [1], address, &
                                [MPI_INTEGER], graph, e)
    call check(sources == previous, 'a datatype for each neighbour')
    call MPI_Comm_free(graph, e)
  end subroutine

  subroutine attributes
    integer(MPI_ADDRESS_KIND), parameter :: large = 2_MPI_ADDRESS_KIND**40
    integer(MPI_ADDRESS_KIND) :: attribute
    integer :: key, old_key, copy, small
    logical :: found

    call MPI_Comm_get_attr(world, MPI_HOST, attribute, found, e)
    call check(found .and. attribute == MPI_PROC_NULL, 'a predefined attribute is its value')

    call MPI_Comm_create_keyval(add_state, count_deletion, key, large, e)
    call MPI_Keyval_create(MPI_DUP_FN, MPI_NULL_DELETE_FN, old_key, 0, e)
    call MPI_Comm_set_attr(world, key, 2*large, e)
    call MPI_Attr_put(world, old_key, -5, e)
    call MPI_Comm_dup(world, copy, e)

    call MPI_Comm_get_attr(copy, key, attribute, found, e)
    call check(found .and. attribute == 3*large, 'a copy callback')
    call MPI_Attr_get(copy, old_key, small, found, e)
    call MPI_Comm_get_attr(copy, old_key, attribute, found, e)
    call check(small == -5 .and. attribute == -5, 'a narrow attribute keeps its sign')
    call MPI_Comm_free(copy, e)
    call check(deleted == 3, 'a delete callback')
  end subroutine

  subroutine other_callbacks
    integer(MPI_ADDRESS_KIND), volatile :: state
    integer :: op, handler, request, numbers(2), status(MPI_STATUS_SIZE), count

    call MPI_Op_create(subtract, .false., op, e)
    numbers = [1, 2]
    call MPI_Reduce_local([10, 20], numbers, 2, MPI_INTEGER, op, e)
    call MPI_Op_free(op, e)
    call check(all(numbers == [9, 18]), 'an operation')

    call MPI_Comm_create_errhandler(note_error, handler, e)
    call MPI_Comm_set_errhandler(world, handler, e)
    call MPI_Bcast(count, 1, MPI_INTEGER, 99, world, e)
    call check(e == MPI_ERR_ROOT .and. last_code == e .and. last_comm == world, 'an error handler')
    call MPI_Comm_set_errhandler(world, MPI_ERRORS_ARE_FATAL, e)
    call MPI_Errhandler_free(handler, e)

    state = 6
    call MPI_Grequest_start(query, release, cancel, state, request, e)
    call MPI_Grequest_complete(request, e)
    call MPI_Cancel(request, e)
    call MPI_Wait(request, status, e)
    call MPI_Get_count(status, MPI_REAL, count, e)
    call check(status(MPI_SOURCE) == MPI_PROC_NULL .and. count == 6 .and. state == 0, 'a request')
  end subroutine

  subroutine datatypes
    integer(MPI_ADDRESS_KIND) :: addresses(1)
    integer :: part, integers(8), members(2), marked, extent, lower

    call MPI_Type_create_subarray(1, [9], [3], [2], MPI_ORDER_FORTRAN, MPI_REAL, part, e)
    members = -1
    call MPI_Type_get_contents(part, 8, 1, 2, integers, addresses, members, e)
    call check(all(integers(1:5) == [1, 9, 3, 2, MPI_ORDER_FORTRAN]), 'contents')
    call check(all(members == [MPI_REAL, -1]), 'their datatypes')
    call MPI_Type_free(part, e)

    ! Open MPI's header hides the markers, whose numbers it has kept.
#ifndef OPENMPI
    call MPI_Type_struct(3, [1, 1, 1], [-4, 0, 20], [MPI_LB, MPI_REAL, MPI_UB], marked, e)
#else
    call MPI_Type_struct(3, [1, 1, 1], [-4, 0, 20], [4, MPI_REAL, 3], marked, e)
#endif
    call MPI_Type_extent(marked, extent, e)
    call MPI_Type_lb(marked, lower, e)
    call check(extent == 24 .and. lower == -4, 'the markers of MPI-1')
    call MPI_Type_free(marked, e)
  end subroutine

  subroutine spawning
    character(4096) :: commands(2)
    character(8) :: arguments(2, 3), answers(2)
    integer :: children

    call get_command_argument(0, commands(1))
    commands(2) = commands(1)
    arguments(1, :) = [character(8) :: ' a b', 'c', '']
    arguments(2, :) = [character(8) :: 'd', '', 'unseen']
    call MPI_Comm_spawn_multiple(2, commands, arguments, [1, 1], [MPI_INFO_NULL, MPI_INFO_NULL], &
                                 0, world, children, MPI_ERRCODES_IGNORE, e)
    call MPI_Allgather(answers, 0, MPI_CHARACTER, answers, 8, MPI_CHARACTER, children, e)
    call check(all(answers == ['a b|c|', 'd|    ']), 'lists of arguments')
    call MPI_Comm_disconnect(children, e)
  end subroutine

  subroutine answer_parent
    character(8) :: answer, argument
    integer :: i

    answer = ''
    do i = 1, command_argument_count()
      call get_command_argument(i, argument)
      answer = trim(answer)//trim(argument)//'|'
    end do
    call MPI_Allgather(answer, 8, MPI_CHARACTER, argument, 0, MPI_CHARACTER, parent, e)
    call MPI_Comm_disconnect(parent, e)
  end subroutine
end program
