C     Fortran 77 in fixed form, with buffers of several types and a
C     profiling wrapper of its own.
      PROGRAM FIXED
      INCLUDE 'mpif.h'
      COMMON /SEEN/ NCALLS
      DOUBLE PRECISION X(2, 2)
      NCALLS = 0
      CALL MPI_INIT(IERROR)
      CALL MPI_COMM_RANK(MPI_COMM_WORLD, ME, IERROR)
      X(2, 2) = 1.5D0 + ME
      N = 7 + ME
      CALL MPI_BCAST(X, 4, MPI_DOUBLE_PRECISION, 1, MPI_COMM_WORLD,
     &               IERROR)
      CALL MPI_BCAST(N, 1, MPI_INTEGER, 1, MPI_COMM_WORLD, IERROR)
      CALL MPI_BARRIER(MPI_COMM_WORLD, IERROR)
      CALL MPI_SIZEOF(X, NBYTES, IERROR)
      IF (ME .EQ. 0 .AND. MPI_WTIME() .GT. 0) THEN
         PRINT '(F3.1, 3I2)', X(2, 2), N, NCALLS, NBYTES
      END IF
      CALL MPI_FINALIZE(IERROR)
      END

      SUBROUTINE MPI_BARRIER(ICOMM, IERROR)
      INCLUDE 'mpif.h'
      COMMON /SEEN/ NCALLS
      NCALLS = NCALLS + 1
      CALL PMPI_BARRIER(ICOMM, IERROR)
      END
