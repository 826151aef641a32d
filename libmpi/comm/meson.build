mpi_sources += files('comm.c', 'derive.c')
