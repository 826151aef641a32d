# Each subject has a header in include/keel/os, and one source for each side.
os_side = host_machine.system() == 'linux' and not get_option('portable') ? 'linux' : 'posix'

os_sources = []
foreach subject : ['address', 'connection', 'cpus', 'fence', 'memory', 'process', 'remote', 'threads']
  os_sources += files(os_side / subject + '.c')
endforeach
