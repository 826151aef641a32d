libcore_version = '1.0.0'

subdir('os')

libcore = shared_library(
  'keel-core', os_sources,
  version: libcore_version,
  include_directories: 'include',
  dependencies: [plugin_api],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  install: true,
)

core = declare_dependency(link_with: libcore, include_directories: 'include', dependencies: plugin_api)
