plugins += {'kind': 'launcher', 'name': 'local', 'sources': files('local.c')}
