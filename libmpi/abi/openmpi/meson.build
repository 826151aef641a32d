generated = custom_target(
  output: standin_outputs + 'objects.inc',
  command: [bind, meson.current_source_dir(), bind_arguments],
  depend_files: generator_files + files('constants.txt', 'types.h.in'),
)
shared = [generated[0], generated[1], generated[2]]

standin = shared_library(
  'mpi', standin_sources, 'objects.c', 'symbols.c', shared, generated[3],
  name_suffix: 'so.40', kwargs: standin_settings,
)
shared_library(
  'mpi_mpifh', fortran_sources, 'modules.c', shared, generated[4],
  name_suffix: 'so.40', link_with: standin, kwargs: standin_settings,
)

# Its `use mpi` calls the procedures of mpif.h, and those of modules.c.
install_symlink('libmpi_usempi_ignore_tkr.so.40', pointing_to: 'libmpi_mpifh.so.40', install_dir: abi_dir)
