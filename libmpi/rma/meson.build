mpi_sources += files(
  'active.c', 'create.c', 'inquiry.c', 'local.c', 'operations.c', 'passive.c', 'regions.c',
  'remote.c', 'service.c', 'spans.c',
)
