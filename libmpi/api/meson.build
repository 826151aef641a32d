chapters = [
  'attribute', 'coll', 'comm', 'datatype', 'dynamic', 'environment', 'error', 'group', 'handle',
  'info', 'io', 'op', 'p2p', 'request', 'rma', 'session', 'tool', 'topology',
]

chapter_tables = []
api_outputs = ['mpi.h', 'procedures.h']
api_install_dirs = [get_option('includedir'), false]
foreach chapter : chapters
  chapter_tables += files('table' / chapter + '.txt')
  api_outputs += chapter + '-entries.c'
  api_install_dirs += false
endforeach

generator_files = chapter_tables + files(
  'mpi.h.in', 'table/callbacks.txt', 'table/constants.txt', 'generator/abi.py',
  'generator/crossing.py', 'generator/entries.py', 'generator/fortran.py',
  'generator/fortran_entries.py', 'generator/fortran_interfaces.py', 'generator/header.py',
  'generator/kinds.py', 'generator/output.py', 'generator/passing.py', 'generator/standin.py',
  'generator/table.py',
)

# A command is [bind, the folder of a binary interface, bind_arguments].
python = [find_program('python3'), '-B']
bind = [python, files('bind.py'), meson.project_version()]
bind_arguments = ['--chapters', chapter_tables, '--outputs', '@OUTPUT@']

api = custom_target(
  'api',
  input: chapter_tables,
  output: api_outputs,
  command: [python, files('generate.py'), meson.project_version(), '@OUTDIR@', '@INPUT@'],
  depend_files: generator_files + files('../binding/standard/types.h.in'),
  install: true,
  install_dir: api_install_dirs,
)

mpi_sources += [api, files('checks.c')]
