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

api = custom_target(
  'api',
  input: chapter_tables,
  output: api_outputs,
  command: [find_program('python3'), '-B', files('generate.py'), meson.project_version(), '@OUTDIR@', '@INPUT@'],
  depend_files: files(
    'mpi.h.in', 'table/constants.txt', 'generator/entries.py', 'generator/header.py',
    'generator/kinds.py', 'generator/passing.py', 'generator/table.py',
  ),
  install: true,
  install_dir: api_install_dirs,
)

mpi_sources += [api, files('checks.c')]
