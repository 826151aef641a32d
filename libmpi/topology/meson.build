mpi_sources += files('cartesian.c', 'dims.c', 'distributed.c', 'graph.c', 'topology.c')
