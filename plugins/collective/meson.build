levels = files('common/levels.c')

plugins += {
  'kind': 'collective',
  'name': 'p2p',
  'sources': levels + files(
    'p2p/allgather.c', 'p2p/alltoall.c', 'p2p/inter.c', 'p2p/plugin.c', 'p2p/reduce.c',
    'p2p/rooted.c',
  ),
}

plugins += {'kind': 'collective', 'name': 'hier', 'sources': levels + files('hier/hier.c')}

plugins += {
  'kind': 'collective',
  'name': 'shm',
  'sources': files(
    'shm/arrival.c', 'shm/board.c', 'shm/brief.c', 'shm/move.c', 'shm/plugin.c', 'shm/reduce.c',
    'shm/ring.c', 'shm/stream.c', 'shm/tree.c',
  ),
}
