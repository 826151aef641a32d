mpi_sources += files('classes.c', 'codes.c', 'error.c', 'handler.c')
