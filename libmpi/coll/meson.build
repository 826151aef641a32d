mpi_sources += files(
  'blocks.c', 'call.c', 'collective.c', 'history.c', 'moves.c', 'neighbours.c', 'plugins.c', 'reductions.c',
  'schedule.c', 'scratch.c', 'share.c', 'team.c',
)
