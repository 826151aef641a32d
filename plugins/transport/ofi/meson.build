plugins += {
  'kind': 'transport',
  'name': 'ofi',
  'sources': [files('ofi.c', 'provider.c'), fabric],
  'dependencies': [dependency('libfabric', version: '>=1.11', required: false, include_type: 'system'), threads],
}
