mpi_sources += files('categories.c', 'control.c', 'events.c', 'performance.c', 'tool.c', 'witness.c')
