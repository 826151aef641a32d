mpi_sources += files('info.c')
