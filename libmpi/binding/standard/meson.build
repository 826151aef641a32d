standard_folder = meson.current_source_dir()
standard_headers = include_directories('.')

standard_translation = custom_target(
  output: 'translation.h',
  command: [bind, standard_folder, bind_arguments],
  depend_files: generator_files,
)
