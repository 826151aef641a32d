executable(
  'mpiexec',
  'allocation.c', 'environment.c', 'hosts.c', 'layout.c', 'main.c', 'mapping.c', 'mca.c',
  'nodelist.c', 'options.c', 'parse.c', 'placement.c', 'words.c',
  c_args: '-DKEEL_VERSION="@0@"'.format(meson.project_version()),
  dependencies: launch,
  link_args: '-Wl,--export-dynamic-symbol=MPIR_*', # debuggers find these even after stripping
  install: true,
  install_rpath: program_rpath,
)

install_symlink('mpirun', pointing_to: 'mpiexec', install_dir: get_option('bindir'))
