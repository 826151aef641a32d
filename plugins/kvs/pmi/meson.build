plugins += {'kind': 'kvs', 'name': 'pmi', 'sources': files('pmi.c', 'session.c', 'syntax.c')}
