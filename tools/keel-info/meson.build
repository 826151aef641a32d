executable(
  'keel-info', 'main.c', 'json.c', 'probe.c', 'text.c',
  c_args: '-DKEEL_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [core, dependency('libcjson')],
  install: true,
  install_rpath: program_rpath,
)
