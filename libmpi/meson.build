libmpi_version = '1.0.0'

mpi_sources = []
mpi_dependencies = [runtime, threads]

foreach subject : [
  'api', 'base', 'binding', 'engine', 'attribute', 'coll', 'comm', 'datatype', 'dynamic',
  'environment', 'error', 'group', 'info', 'io', 'op', 'p2p', 'request', 'rma', 'tool',
  'topology',
]
  subdir(subject)
endforeach

# nodelete: threads keep destructors that point into the library.
libmpi = shared_library(
  'mpi_abi', mpi_sources,
  version: libmpi_version,
  include_directories: ['api', standard_headers],
  dependencies: mpi_dependencies,
  gnu_symbol_visibility: 'hidden',
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    '-Wl,-z,nodelete',
  ],
  link_depends: 'exports.map',
  install: true,
  install_rpath: '$ORIGIN',
)

install_symlink('libmpi.so', pointing_to: 'libmpi_abi.so.1', install_dir: libdir)
install_data('library-mpi.ini', install_dir: plugin_dir)

libmpi_headers = include_directories('.')
subdir('fortran')
subdir('abi')
