plugins += {'kind': 'kvs', 'name': 'hash', 'sources': files('hash.c')}
