! What the test programs share. It needs no MPI binding, so it goes with any.
module checks
  implicit none
contains
  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (.not. holds) error stop 'failed: '//what
  end subroutine
end module
