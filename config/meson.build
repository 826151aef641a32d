meson.add_install_script('install-if-absent', files('keel.ini'), get_option('prefix') / get_option('sysconfdir') / 'keel')
