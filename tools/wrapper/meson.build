compiler = []
foreach word : cc.cmd_array()
  if word not in ['ccache', 'sccache'] and fs.name(word) != 'ccache'
    compiler += word
  endif
endforeach

# `prefix` is the language's part in KEEL_CC, OMPI_CC and -cc=.
wrappers = [
  {'name': 'mpicc', 'aliases': ['mpicc_abi'], 'language': 'C', 'prefix': 'CC',
   'compiler': ' '.join(compiler)},
  {'name': 'mpicxx', 'aliases': ['mpic++'], 'language': 'C++', 'prefix': 'CXX',
   'compiler': cc.get_id() == 'clang' ? 'clang++' : 'c++'},
]

# mpif.h has no interfaces, so gfortran would refuse two calls with buffers of different types.
fortran_flags = ['-fallow-argument-mismatch']
if gfortran.found()
  wrappers += {'name': 'mpifort', 'aliases': ['mpif90', 'mpif77'], 'language': 'Fortran',
               'prefix': 'FC', 'compiler': gfortran.full_path(), 'libraries': 'keel-fortran mpi_abi',
               'compile_flags': fortran_flags}
  pkgconfig.generate(
    name: 'Keel MPI',
    filebase: 'mpi-fort',
    description: 'The Message Passing Interface for Fortran',
    extra_cflags: sanitizer_flags + fortran_flags,
    variables: {'fmoddir': '${includedir}'},
    libraries: ['-L${libdir}', '-Wl,-rpath,${libdir}', '-lkeel-fortran', '-lmpi_abi', sanitizer_flags],
  )
endif

foreach wrapper : wrappers
  definitions = {
    'NAME': wrapper['name'],
    'LANGUAGE': wrapper['language'],
    'VARIABLE': wrapper['prefix'],
    'OPTION': wrapper['prefix'].to_lower(),
    'COMPILER': wrapper['compiler'],
    'LIBRARIES': wrapper.get('libraries', 'mpi_abi'),
    'COMPILE_FLAGS': ' '.join(wrapper.get('compile_flags', [])),
    'FLAGS': ' '.join(sanitizer_flags),
    'VERSION': meson.project_version(),
  }
  arguments = []
  foreach name, value : definitions
    arguments += '-DWRAPPER_@0@="@1@"'.format(name, value)
  endforeach

  executable(
    wrapper['name'], 'wrapper.c', 'command.c',
    c_args: arguments,
    dependencies: core,
    install: true,
    install_rpath: program_rpath,
  )
  foreach alias : wrapper['aliases']
    install_symlink(alias, pointing_to: wrapper['name'], install_dir: get_option('bindir'))
  endforeach
endforeach

foreach name : ['keel', 'mpi', 'mpi-c', 'mpi-cxx']
  pkgconfig.generate(
    name: 'Keel MPI',
    filebase: name,
    description: 'The Message Passing Interface, with the standard ABI',
    extra_cflags: sanitizer_flags,
    libraries: ['-L${libdir}', '-Wl,-rpath,${libdir}', '-lmpi_abi', sanitizer_flags],
  )
endforeach
