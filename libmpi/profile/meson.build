# The profiler stands in for libmpi_abi, under the same name, when its folder is searched first. So
# it names the real one by its path, which the linker takes from a stub's soname.
path_stub = shared_library(
  'path-stub', configure_file(output: 'stub.c', command: ['echo', 'extern int nothing;'], capture: true),
  link_args: '-Wl,-soname,$ORIGIN/../../libmpi_abi.so.1',
)

profile_sources = custom_target(
  'profile',
  input: ['page.html', chapter_tables],
  output: ['calls.h', 'wrappers.c'],
  command: [find_program('python3'), '-B', files('../api/wrap.py'), '@OUTDIR@', '@INPUT@'],
  depend_files: files('../api/generator/profile.py', '../api/generator/header.py', '../api/generator/table.py'),
)

shared_library(
  'mpi_abi', api[0], profile_sources,
  'gather.c', 'life.c', 'page.c', 'persistent.c', 'places.c', 'record.c', 'summary.c', 'trace.c',
  soversion: '1',
  include_directories: ['..', '../api'],
  dependencies: [core, threads, dependency('libcjson'), dependency('dl')],
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,-z,nodelete,--push-state,--no-as-needed', path_stub.full_path(), '-Wl,--pop-state'],
  link_depends: path_stub,
  override_options: 'b_lto=false',
  install: true,
  install_dir: libdir / 'keel' / 'profile',
  install_rpath: '$ORIGIN/../..',
)
