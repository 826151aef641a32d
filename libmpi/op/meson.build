mpi_sources += files('predefined.c', 'processor.c', 'reduce.c', 'user.c')

instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-mavx2'],
    'avx512': ['-mavx512bw', '-mavx512dq', '-mavx512vl', '-mprefer-vector-width=512'],
  }
endif

# Without link-time optimisation, so that no instruction set can leak into other code. GCC 12's
# vectoriser of straight-line code fuses a complex product, in spite of -ffp-contract=off.
kernel_flags = ['-fopenmp-simd', '-fno-lto', '-fno-tree-slp-vectorize']
kernel_builds = []
foreach name, flags : instruction_sets
  kernel_builds += static_library(
    'kernels-' + name, 'kernels.c',
    c_args: [flags, kernel_flags, '-DKERNELS=kernels_' + name],
    include_directories: '..',
    dependencies: plugin_api,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach
mpi_dependencies += declare_dependency(link_with: kernel_builds)
