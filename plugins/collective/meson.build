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
