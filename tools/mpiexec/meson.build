executable(
  'mpiexec',
  'allocation.c', 'environment.c', 'hosts.c', 'layout.c', 'main.c', 'mapping.c', 'mca.c',
  'nodelist.c', 'options.c', 'parse.c', 'placement.c', 'words.c',
  c_args: '-DKEEL_VERSION="@0@"'.format(meson.project_version()),
  dependencies: launch,
  install: true,
  install_rpath: program_rpath,
)

install_symlink('mpirun', pointing_to: 'mpiexec', install_dir: get_option('bindir'))
