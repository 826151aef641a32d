mpi_sources += files(
  'abi.c', 'hardware.c', 'inquiry.c', 'instance.c', 'memory.c', 'parting.c', 'session.c', 'world.c',
)

shared_module(
  'locator', 'locator.c',
  name_prefix: '',
  dependencies: dependency('hwloc'),
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: libdir / 'keel',
)
