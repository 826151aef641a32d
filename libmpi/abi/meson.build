# Libraries that stand in for MPICH's and Open MPI's. Their folder is on no search path.
abi_dir = libdir / 'keel' / 'abi'

has_abis = get_option('abis').require(
  host_machine.system() == 'linux' and host_machine.cpu_family() in ['x86_64', 'aarch64'],
  error_message: 'these interfaces are known for Linux on x86-64 and AArch64',
).allowed()
summary('MPICH and Open MPI', has_abis, bool_yn: true, section: 'Bindings')
if not has_abis
  subdir_done()
endif

standin_sources = binding_sources + c_adapters + files('arguments.c', 'extras.c', 'native.c')
standin_outputs = ['mpi.h', 'translation.h', 'handles.c', 'entries.c', 'fortran-entries.c']
standin_settings = {
  'c_args': binding_arguments,
  'link_args': '-Wl,-z,nodelete',
  'include_directories': libmpi_headers,
  'dependencies': dependency('dl'),
  'gnu_symbol_visibility': 'hidden',
  'override_options': binding_options,
  'install': true,
  'install_dir': abi_dir,
  'install_rpath': '$ORIGIN',
}

subdir('mpich')
subdir('openmpi')
subdir('redirect')
