generated = custom_target(
  output: standin_outputs,
  command: [bind, meson.current_source_dir(), bind_arguments],
  depend_files: generator_files + files('constants.txt', 'types.h.in'),
)
shared = [generated[0], generated[1], generated[2]]

# With the version in the suffix there is no libmpi.so, which nobody should link against.
standin = shared_library(
  'mpi', standin_sources, 'symbols.c', shared, generated[3],
  name_suffix: 'so.12', kwargs: standin_settings,
)
shared_library(
  'mpifort', fortran_sources, 'modules.c', shared, generated[4],
  name_suffix: 'so.12', link_with: standin, kwargs: standin_settings,
)

install_symlink('libmpich.so.12', pointing_to: 'libmpi.so.12', install_dir: abi_dir)
install_symlink('libmpichfort.so.12', pointing_to: 'libmpifort.so.12', install_dir: abi_dir)

# MVAPICH's names.
install_symlink('libmpi.so.0', pointing_to: 'libmpi.so.12', install_dir: abi_dir)
install_symlink('libmpifort.so.0', pointing_to: 'libmpifort.so.12', install_dir: abi_dir)
