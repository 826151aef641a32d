plugins += {
  'kind': 'kvs',
  'name': 'pmix',
  'sources': files('pmix.c', 'tools.c'),
  'dependencies': [dependency('pmix', required: false, include_type: 'system')],
}
