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

foreach wrapper : wrappers
  definitions = {
    'NAME': wrapper['name'],
    'LANGUAGE': wrapper['language'],
    'VARIABLE': wrapper['prefix'],
    'OPTION': wrapper['prefix'].to_lower(),
    'COMPILER': wrapper['compiler'],
    'LIBRARIES': 'mpi_abi',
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
