mpi_sources += files('error.c', 'handler.c')
