# The engine's own doorbells serve the transport under test.
executable(
  'keel-plugin-check',
  'attempt.c', 'collective.c', 'launcher.c', 'main.c', 'report.c', 'together.c', 'witness.c',
  'kvs/checks.c', 'kvs/exchange.c', 'kvs/store.c', 'kvs/tools.c',
  'transport/checks.c', 'transport/host.c', 'transport/links.c', 'transport/packet.c',
  'transport/patience.c', 'transport/traffic.c', 'transport/transfers.c', 'transport/waking.c',
  '../../libmpi/engine/bell.c',
  c_args: '-DKEEL_VERSION="@0@"'.format(meson.project_version()),
  include_directories: '../../libmpi',
  dependencies: [runtime, threads],
  install: true,
  install_rpath: program_rpath,
)

# A collective plugin meets the same programs as Keel's own.
tests = '../../tests'
foreach name : ['conformance', 'inter', 'neighbours', 'outstanding', 'threads', 'waiting']
  executable(
    name, tests / 'mpi/coll' / name + '.c', tests / 'collective/pretend.c', api[0],
    include_directories: [tests / 'mpi', '../../libmpi/api'],
    implicit_include_directories: false,
    link_with: libmpi,
    dependencies: [runtime, threads, dependency('dl'), cc.find_library('m')],
    export_dynamic: true,
    override_options: ['b_lto=false', 'optimization=1'],
    install: true,
    install_dir: libdir / 'keel' / 'check',
    install_rpath: '$ORIGIN/../..',
  )
endforeach
