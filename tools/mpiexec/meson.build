executable(
  'mpiexec',
  'environment.c', 'hosts.c', 'layout.c', 'main.c', 'mca.c', 'options.c', 'parse.c', 'placement.c',
  'words.c',
  c_args: '-DKEEL_VERSION="@0@"'.format(meson.project_version()),
  dependencies: launch,
  install: true,
  install_rpath: program_rpath,
)

install_symlink('mpirun', pointing_to: 'mpiexec', install_dir: get_option('bindir'))
