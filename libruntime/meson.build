libruntime_version = '1.0.0'

runtime = declare_dependency(include_directories: 'include', dependencies: core)
