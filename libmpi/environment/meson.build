mpi_sources += files('inquiry.c', 'memory.c', 'world.c')
