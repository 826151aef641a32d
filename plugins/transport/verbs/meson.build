plugins += {
  'kind': 'transport',
  'name': 'verbs',
  'sources': [files('connection.c', 'device.c', 'verbs.c'), fabric],
  'dependencies': [dependency('libibverbs', version: '>=1.13', required: false, include_type: 'system'), threads],
}
