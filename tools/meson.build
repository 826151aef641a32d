subdir('keel-info')
subdir('mpiexec')
subdir('wrapper')
