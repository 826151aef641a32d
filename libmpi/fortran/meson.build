# These serve mpif.h in any binary interface.
fortran_sources = binding_sources + files('adapters.c', 'attributes.c', 'extras.c', 'strings.c')

gfortran = find_program('gfortran', version: '>=12', required: get_option('fortran').require(
  cc.sizeof('void *') == 8, error_message: 'MPI_ADDRESS_KIND is 8'))
summary('Fortran', gfortran.found(), bool_yn: true, section: 'Bindings')
if not gfortran.found()
  subdir_done()
endif

fortran_generated = custom_target(
  output: ['mpif.h', 'modules.f90', 'fortran-entries.c'],
  command: [bind, standard_folder, bind_arguments],
  depend_files: generator_files + files('kinds.h.in', 'modules.f90.in', 'mpif.h.in', 'sentinels.h.in'),
  install: true,
  install_dir: [get_option('includedir'), false, false],
)

# Meson's own Fortran support cannot install modules.
fortran_modules = custom_target(
  input: fortran_generated[1],
  output: ['modules.o', 'mpi.mod', 'mpi_f08.mod'],
  command: [gfortran, '-O2', '-fPIC', '-J', '@OUTDIR@', '-c', '@INPUT@', '-o', '@OUTPUT0@'],
  install: true,
  install_dir: [false, get_option('includedir'), get_option('includedir')],
)

# ISO_Fortran_binding.h lies among GCC's own headers, where another C compiler does not look.
gfortran_headers = run_command(gfortran, '-print-file-name=include', check: true).stdout().strip()

shared_library(
  'keel-fortran', fortran_sources, 'descriptors.c', 'overlay.c', 'sections.c',
  fortran_generated[2], fortran_modules[0], api[0], standard_translation,
  version: libmpi_version,
  c_args: [binding_arguments, '-idirafter' + gfortran_headers],
  include_directories: [libmpi_headers, '../api', standard_headers],
  dependencies: plugin_api,
  link_with: libmpi,
  gnu_symbol_visibility: 'hidden',
  override_options: binding_options,
  install: true,
  install_rpath: '$ORIGIN',
)
