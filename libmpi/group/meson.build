mpi_sources += files('group.c')
