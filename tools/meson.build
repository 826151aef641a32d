subdir('mpiexec')
