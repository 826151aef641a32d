mpi_sources += files('predefined.c')
