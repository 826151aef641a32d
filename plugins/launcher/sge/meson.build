plugins += {'kind': 'launcher', 'name': 'sge', 'sources': files('sge.c') + carrier}
