libruntime_version = '1.0.0'

runtime_headers = include_directories('.', 'include')
runtime_common = files(
  'common/arena_file.c', 'common/local_socket.c', 'common/placement.c', 'common/state_wire.c',
  'common/wire.c',
)

# What a rank maps. It needs neither libevent nor hwloc.
libruntime = shared_library(
  'keel-runtime', runtime_common,
  'rank/arena.c', 'rank/foreign.c', 'rank/guest.c', 'rank/handout.c', 'rank/job.c', 'rank/link.c',
  'rank/values.c',
  version: libruntime_version,
  include_directories: runtime_headers,
  dependencies: [core, threads],
  # libcore and the plugins hold on to this library's functions.
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-z,nodelete'],
  link_depends: 'exports.map',
  install: true,
  install_rpath: '$ORIGIN',
)

runtime = declare_dependency(link_with: libruntime, include_directories: 'include', dependencies: core)

# Launch and supervision, which programs link.
launch_dependencies = [core, dependency('libevent_core'), dependency('dl')]
liblaunch = static_library(
  'keel-launch', runtime_common,
  'launch/binding.c', 'launch/branch.c', 'launch/capacity.c', 'launch/channel.c', 'launch/grow.c',
  'launch/place.c', 'launch/plan.c', 'launch/pulse.c', 'launch/support.c', 'launch/tree.c',
  'head/counter.c', 'head/deadlock.c', 'head/debugger.c', 'head/display.c', 'head/ending.c',
  'head/fences.c', 'head/head.c', 'head/input.c', 'head/inquiry.c', 'head/roster.c', 'head/sink.c',
  'report/collectives.c', 'report/diagnosis.c', 'report/groups.c', 'report/listing.c',
  'report/phrases.c',
  'relay/relay.c',
  'daemon/daemon.c', 'daemon/input.c', 'daemon/lines.c', 'daemon/locality.c', 'daemon/output.c',
  'daemon/program.c', 'daemon/questions.c', 'daemon/ranks.c', 'daemon/server.c', 'daemon/stall.c',
  'daemon/standin.c', 'daemon/start.c', 'daemon/world.c',
  include_directories: runtime_headers,
  dependencies: launch_dependencies,
)

launch = declare_dependency(
  link_with: liblaunch,
  include_directories: runtime_headers,
  dependencies: launch_dependencies,
)

# hwloc is slow to load, so it stands behind a module that only explicit binding opens.
shared_module(
  'binder', 'binder/binder.c',
  name_prefix: '',
  include_directories: runtime_headers,
  dependencies: [plugin_api, dependency('hwloc')],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: libdir / 'keel',
)

install_data('library-runtime.ini', install_dir: plugin_dir)
install_subdir('include/keel', install_dir: get_option('includedir'))
