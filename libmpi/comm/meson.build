mpi_sources += files(
  'comm.c', 'duplicate.c', 'from_group.c', 'inquiry.c', 'inter.c', 'meeting.c', 'split.c',
  'split_type.c',
)
