mpi_sources += files('environment.c', 'info.c')
