plugins += {'kind': 'launcher', 'name': 'slurm', 'sources': files('slurm.c') + carrier}
