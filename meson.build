project(
  'keel', 'c',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: [
    'c_std=c11',
    'optimization=2',
    'debug=true',
    'warning_level=2',
    'b_ndebug=true',
    'b_lto=true',
    'libdir=lib',
    'pkgconfig.relocatable=true',
  ],
)

cc = meson.get_compiler('c')
fs = import('fs')
pkgconfig = import('pkgconfig')
threads = dependency('threads')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-ffp-contract=off',
  '-fno-semantic-interposition',
  '-fno-tree-slp-vectorize', # it loads pairs of words that were just stored apart, which stalls
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  language: 'c',
)

# Whatever links with a sanitized Keel needs these too.
sanitizer_flags = get_option('b_sanitize') == 'none' ? [] : ['-fsanitize=' + get_option('b_sanitize')]

# Prefetching for a write. Every x86-64 processor has the instruction, or ignores it.
if host_machine.cpu_family() == 'x86_64'
  add_project_arguments('-mprfchw', language: 'c')
endif

# Keel's fences order processes, which ThreadSanitizer does not follow anyway.
add_project_arguments(cc.get_supported_arguments('-Wno-tsan'), language: 'c')

# Clang says so when it cannot vectorise a reduction's kernel, as for long double.
add_project_arguments(cc.get_supported_arguments('-Wno-pass-failed'), language: 'c')

# Plugins alone need nothing else of this tree: they use the installed API, and join its Keel.
if get_option('alone') != []
  plugin_api = dependency('keel-plugin-api', version: ['>=1.0', '<2'])
  plugin_dir = plugin_api.get_variable('plugindir')
  subdir('plugins')
  subdir_done()
endif

# Installed files find each other by relative paths, so that the tree can be moved.
libdir = get_option('prefix') / get_option('libdir')
plugin_dir = libdir / 'keel' / 'plugins'

bindir_to_libdir = ''
foreach part : get_option('bindir').split('/')
  bindir_to_libdir += '../'
endforeach
program_rpath = '$ORIGIN' / bindir_to_libdir / get_option('libdir')

subdir('plugin-api')
subdir('libcore')
subdir('libruntime')
subdir('libmpi')
subdir('libmpi/profile')
subdir('plugins')
subdir('tools')
subdir('config')
subdir('docs/man')
subdir('tests')
