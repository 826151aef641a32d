# What the Fortran library and those of the other binary interfaces are compiled from, each against
# its own interface's headers.
binding_sources = files('scratch.c')
c_adapters = files('c_adapters.c')

# They are thin layers of many functions, so link-time optimisation would only cost time.
binding_options = ['b_lto=false', 'debug=false']
binding_arguments = ['-fno-plt', '-Wno-missing-prototypes']

subdir('standard')

mpi_sources += [c_adapters, standard_translation, files('bridge.c', 'classes.c', 'standard/sentinels.c')]
