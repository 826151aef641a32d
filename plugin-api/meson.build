plugin_api_version = '1.0'

plugin_api = declare_dependency(include_directories: '.')

install_subdir('keel', install_dir: get_option('includedir'))
