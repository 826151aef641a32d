plugin_api_version = '1.0'

plugin_api = declare_dependency(include_directories: '.')

install_subdir('keel', install_dir: get_option('includedir'))

pkgconfig.generate(
  name: 'keel-plugin-api',
  description: 'The headers for writing a Keel MPI plugin',
  version: plugin_api_version,
  variables: ['plugindir=${prefix}' / get_option('libdir') / 'keel' / 'plugins'],
)
