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
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  language: 'c',
)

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
subdir('plugins')
subdir('tools')
subdir('config')
subdir('tests')
