carrier = files('common/carrier.c')

subdir('local')
subdir('ssh')
subdir('slurm')
subdir('sge')
