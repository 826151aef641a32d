libcore_version = '1.0.0'

subdir('os')

layout = configuration_data()
foreach folder : ['prefix', 'bindir', 'libdir', 'libexecdir', 'includedir', 'sysconfdir']
  layout.set_quoted('LAYOUT_' + folder.to_upper(), get_option(folder))
endforeach
layout.set('LAYOUT_LIBDIR_DEPTH', get_option('libdir').split('/').length())
configure_file(output: 'layout.h', configuration: layout)

loader = get_option('loader') == 'ltdl' ? cc.find_library('ltdl', has_headers: 'ltdl.h') : []

libcore = shared_library(
  'keel-core', os_sources,
  'descriptor.c', 'discover.c', 'entries.c', 'files.c', 'kinds.c', 'load.c', 'log.c', 'paths.c',
  'registry.c', 'select.c', 'start.c', 'suggest.c', 'unknown.c', 'values.c', 'words.c',
  'loader/check.c', 'loader' / get_option('loader') + '.c',
  version: libcore_version,
  include_directories: 'include',
  dependencies: [plugin_api, threads, dependency('inih'), dependency('dl'), loader],
  # Plugins are never unloaded, and they hold on to this library's services.
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-z,nodelete'],
  link_depends: 'exports.map',
  install: true,
)

install_subdir('include/keel', install_dir: get_option('includedir'))

core = declare_dependency(link_with: libcore, include_directories: 'include', dependencies: plugin_api)

pkgconfig.generate(
  name: 'keel-core',
  description: 'Keel MPI: settings, descriptors, the plugin loader and the log',
  version: libcore_version,
  requires: 'keel-plugin-api',
  libraries: ['-L${libdir}', '-lkeel-core', sanitizer_flags],
)
