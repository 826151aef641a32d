mpi_sources += files(
  'backlog.c', 'bell.c', 'blocked.c', 'deliver.c', 'engine.c', 'foreign.c', 'helper.c', 'inbound.c', 'index.c', 'lock.c',
  'loopback.c', 'match.c', 'passport.c', 'peer.c', 'progress.c', 'receive.c', 'segment.c', 'send.c',
  'sleep.c', 'transports.c', 'wait.c',
)
