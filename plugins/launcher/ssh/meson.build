plugins += {'kind': 'launcher', 'name': 'ssh', 'sources': files('ssh.c') + carrier}
