mpi_sources += files('completion.c', 'generalized.c', 'request.c', 'status.c', 'watch.c')
