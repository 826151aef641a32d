mpi_sources += files('call_name.c', 'handles.c', 'object.c')
