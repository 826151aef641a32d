plugins += {
  'kind': 'transport',
  'name': 'verbs',
  'sources': [files('connection.c', 'device.c', 'verbs.c'), fabric],
  'dependencies': [dependency('libibverbs', required: false, include_type: 'system'), threads],
}
