# bash-completion loads the file that has a command's name.
completion_dir = get_option('datadir') / 'bash-completion' / 'completions'

install_data('keel.bash', rename: 'mpiexec', install_dir: completion_dir)
foreach tool : ['keel-info', 'keel-plugin-check', 'keel-ps', 'mpirun']
  install_symlink(tool, pointing_to: 'mpiexec', install_dir: completion_dir)
endforeach
