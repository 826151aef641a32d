mpi_sources += files(
  'access.c', 'aggregate.c', 'aggregator.c', 'calls.c', 'coverage.c', 'disk.c', 'file.c', 'hints.c',
  'layout.c', 'open.c', 'plan.c', 'pointers.c', 'representation.c', 'sieve.c', 'transfer.c',
  'view.c',
)
