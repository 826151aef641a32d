plugins += {
  'kind': 'transport',
  'name': 'shm',
  'sources': files('direct.c', 'pool.c', 'receive.c', 'send.c', 'shm.c', 'shuttle.c'),
}
