subdir('gds')
subdir('hash')
