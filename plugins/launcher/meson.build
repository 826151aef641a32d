subdir('local')
