plugins += {'kind': 'kvs', 'name': 'gds', 'sources': files('gds.c')}
