mpi_sources += files(
  'buffer.c', 'buffered.c', 'exchange.c', 'partitioned_receive.c', 'partitioned_send.c', 'probe.c',
  'receive.c', 'send.c',
)
