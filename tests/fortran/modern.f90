! What only mpi_f08 has, and a program that is partly in C (modern.c), on two ranks.
module modern_callbacks
  use mpi_f08
  use, intrinsic :: iso_c_binding
  implicit none
contains
  subroutine add(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer(MPI_COUNT_KIND) :: len
    type(MPI_Datatype) :: datatype
    integer, pointer :: in(:), inout(:)

    call c_f_pointer(invec, in, [len])
    call c_f_pointer(inoutvec, inout, [len])
    if (datatype == MPI_INTEGER) inout = inout + in
  end subroutine

  subroutine write_negated(userbuf, datatype, count, filebuf, position, extra_state, ierror)
    type(c_ptr), value :: userbuf, filebuf
    type(MPI_Datatype) :: datatype
    integer :: count, ierror
    integer(MPI_OFFSET_KIND) :: position
    integer(MPI_ADDRESS_KIND) :: extra_state
    integer, pointer :: memory(:), stored(:)

    call c_f_pointer(userbuf, memory, [position + count])
    call c_f_pointer(filebuf, stored, [count])
    stored = -memory(position + 1:)
    ierror = merge(MPI_SUCCESS, MPI_ERR_OTHER, datatype == MPI_INTEGER .and. extra_state == 4)
  end subroutine

  subroutine stored_extent(datatype, extent, extra_state, ierror)
    type(MPI_Datatype) :: datatype
    integer(MPI_ADDRESS_KIND) :: extent, extra_state
    integer :: ierror

    extent = extra_state
    ierror = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype /= MPI_DATATYPE_NULL)
  end subroutine
end module

program modern
  use modern_callbacks
  use checks
  implicit none
  interface
    subroutine look_from_c(comm, key, status, ignored) bind(C)
      import
      type(MPI_Comm) :: comm
      integer(c_int), value :: key
      type(MPI_Status) :: status, ignored
    end subroutine

    integer(c_int) function sends_seen_in_c() bind(C)
      import
    end function
  end interface
  integer :: rank

  call MPI_Init()
  call MPI_Comm_rank(rank=rank, comm=MPI_COMM_WORLD)
  call large_counts
  call pointers
  call both_languages
  if (rank == 0) call representation
  call MPI_Finalize()

contains
  subroutine large_counts
    type(MPI_Datatype) :: huge_type
    type(MPI_Op) :: op
    integer(MPI_COUNT_KIND) :: size
    integer :: sums(2), small

    call MPI_Type_contiguous(2_MPI_COUNT_KIND**33, MPI_BYTE, huge_type)
    call MPI_Type_size(huge_type, size)
    call MPI_Type_size(huge_type, small)
    call check(size == 2_MPI_COUNT_KIND**33 .and. small == MPI_UNDEFINED, 'both sizes')
    call MPI_Type_free(huge_type)

    call MPI_Op_create_c(add, .true., op)
    call MPI_Allreduce([1, rank], sums, 2_MPI_COUNT_KIND, MPI_INTEGER, op, MPI_COMM_WORLD)
    call MPI_Op_free(op)
    call check(all(sums == [2, 1]) .and. op == MPI_OP_NULL, 'an operation with a large count')

    call MPI_Sizeof([(1d0, 1d0)], small)
    call check(small == 16, 'MPI_Sizeof')
  end subroutine

  subroutine pointers
    character, pointer :: memory(:)
    type(c_ptr) :: address, detached
    integer :: size

    call MPI_Alloc_mem(1000_MPI_ADDRESS_KIND, MPI_INFO_NULL, address)
    call c_f_pointer(address, memory, [1000])
    call MPI_Buffer_attach(memory, 1000)
    call MPI_Buffer_detach(detached, size)
    call check(c_associated(address, detached) .and. size == 1000, 'a detached buffer')
    call MPI_Free_mem(memory)
  end subroutine

  subroutine both_languages
    type(MPI_Comm) :: comm
    type(MPI_Status) :: status
    integer(MPI_ADDRESS_KIND) :: attribute
    integer :: key, number, old_status(MPI_STATUS_SIZE)
    logical :: found

    call MPI_Send(5, 1, MPI_INTEGER, 0, 8, MPI_COMM_SELF)
    call PMPI_Send(5, 1, MPI_INTEGER, MPI_PROC_NULL, 8, MPI_COMM_SELF)
    call check(sends_seen_in_c() == 1, 'a profiler in C sees MPI_Send, and not PMPI_Send')

    call MPI_Recv(number, 1, MPI_INTEGER, 0, MPI_ANY_TAG, MPI_COMM_SELF, status)
    call MPI_Status_f082f(status, old_status)
    call check(old_status(MPI_TAG) == 8, 'a status of integers')

    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, 0_MPI_ADDRESS_KIND)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, key, 42_MPI_ADDRESS_KIND)
    call MPI_Comm_dup(MPI_COMM_WORLD, comm)
    call look_from_c(comm, key, status, MPI_STATUS_IGNORE)
    call MPI_Comm_get_attr(comm, key, attribute, found)
    call check(attribute == 43, 'what C sets is a number')
    call MPI_Comm_free(comm)
  end subroutine

  subroutine representation
    type(MPI_File) :: file
    integer :: numbers(2)

    call MPI_Register_datarep('negated ', MPI_CONVERSION_FN_NULL, write_negated, stored_extent, &
                              4_MPI_ADDRESS_KIND)
    call MPI_File_open(MPI_COMM_SELF, 'numbers', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file)
    call MPI_File_set_view(file, 0_MPI_OFFSET_KIND, MPI_INTEGER, MPI_INTEGER, 'negated', MPI_INFO_NULL)
    call MPI_File_write(file, [1, 2], 2, MPI_INTEGER, MPI_STATUS_IGNORE)
    call MPI_File_read_at(file, 0_MPI_OFFSET_KIND, numbers, 2, MPI_INTEGER, MPI_STATUS_IGNORE)
    call MPI_File_close(file)
    call check(all(numbers == [-1, -2]), 'a representation')
  end subroutine
end program
