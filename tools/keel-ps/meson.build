executable(
  'keel-ps', 'main.c',
  c_args: '-DKEEL_VERSION="@0@"'.format(meson.project_version()),
  dependencies: launch,
  install: true,
  install_rpath: program_rpath,
)
