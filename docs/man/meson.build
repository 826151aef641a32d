man_dir = get_option('mandir') / 'man1'

custom_target(
  'mpiexec.1',
  input: ['mpiexec.1.in', '../../tools/mpiexec/options.c'],
  output: 'mpiexec.1',
  command: [find_program('python3'), '-B', files('add_options.py'), '@INPUT@'],
  capture: true,
  install: true,
  install_dir: man_dir,
)
install_man('keel-info.1', 'keel-plugin-check.1', 'keel-ps.1', 'mpicc.1')

aliases = {'mpirun': 'mpiexec'}
foreach wrapper : ['mpic++', 'mpicc_abi', 'mpicxx', 'mpif77', 'mpif90', 'mpifort']
  aliases += {wrapper: 'mpicc'}
endforeach
foreach alias, page : aliases
  install_symlink(alias + '.1', pointing_to: page + '.1', install_dir: man_dir)
endforeach
