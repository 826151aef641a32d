mpi_sources += files('derive.c', 'group.c')
