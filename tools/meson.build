subdir('keel-info')
subdir('keel-plugin-check')
subdir('mpiexec')
subdir('wrapper')
