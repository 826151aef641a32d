# It runs inside the dynamic loader of any program, so it has no C library and no sanitizer.
shared_module(
  'redirect', 'redirect.c', 'kernel.c',
  name_prefix: '',
  c_args: ['-ffreestanding', '-fno-stack-protector'],
  link_args: ['-nostdlib', '-Wl,--no-undefined'],
  include_directories: libmpi_headers,
  gnu_symbol_visibility: 'hidden',
  override_options: ['b_lto=false', 'b_sanitize=none', 'b_coverage=false'],
  install: true,
  install_dir: abi_dir,
)
