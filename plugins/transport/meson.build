fabric = files('common/contact.c', 'common/fabric.c', 'common/packets.c', 'common/transfers.c')

subdir('shm')
subdir('tcp')
subdir('ofi')
subdir('ucx')
subdir('psm')
subdir('verbs')
