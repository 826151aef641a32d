plugins += {
  'kind': 'transport',
  'name': 'ucx',
  'sources': [files('ucx.c', 'worker.c'), fabric],
  'dependencies': [dependency('ucx', version: '>=1.11', required: false, include_type: 'system'), threads],
}
