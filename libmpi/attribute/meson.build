mpi_sources += files('attribute.c', 'calls.c', 'keyval.c')
