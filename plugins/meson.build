# Each plugin's folder adds itself to this list: its kind, name and sources, and, if it has any,
# its dependencies. Its descriptor is KIND-NAME.ini in that folder.
plugins = []

subdir('transport')
subdir('collective')
subdir('launcher')
subdir('kvs')

alone = get_option('alone')
names = []
built = {}
foreach plugin : plugins
  name = plugin['kind'] + '-' + plugin['name']
  names += name
  if alone != [] and name not in alone
    continue
  endif

  dependencies = plugin.get('dependencies', [])

  missing = false
  foreach dependency : dependencies
    missing = missing or not dependency.found()
  endforeach
  built += {name: missing ? 'skipped: its library is missing' : 'yes'}
  if missing
    if name in alone
      error('the library that @0@ needs is missing; see "found: NO" above'.format(name))
    endif
    continue
  endif

  shared_library(
    name, plugin['sources'],
    name_prefix: '',
    dependencies: [plugin_api, dependencies],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: plugin_dir,
  )
  install_data(plugin['kind'] / plugin['name'] / name + '.ini', install_dir: plugin_dir)
endforeach

foreach name : alone
  if name not in names
    error('there is no plugin "@0@"; the choices are: @1@'.format(name, ', '.join(names)))
  endif
endforeach
summary(built, section: 'Plugins')
