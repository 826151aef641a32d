subdir('shm')
subdir('tcp')
