mpi_sources += files(
  'arrays.c', 'constructors.c', 'contents.c', 'cursor.c', 'derived.c', 'external.c', 'fortran.c',
  'inquiry.c', 'kernels.c', 'pack.c', 'predefined.c', 'program.c', 'rescale.c', 'shape.c',
  'signature.c',
)
