subdir('gds')
subdir('hash')
subdir('pmi')
subdir('pmix')
