mpi_sources += files(
  'desk.c', 'join.c', 'names.c', 'offspring.c', 'port.c', 'port_name.c', 'spawn.c',
)
