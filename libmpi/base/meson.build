mpi_sources += files('handles.c', 'object.c')
