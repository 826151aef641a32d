! What the test programs share. It needs no MPI binding, so it goes with any.
module checks
  implicit none
contains
  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (holds) return
    print '(2a)', 'failed: ', what
    error stop
  end subroutine
end module
