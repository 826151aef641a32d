plugins += {
  'kind': 'transport',
  'name': 'psm',
  'sources': [files('psm.c'), fabric],
  'dependencies': [cc.find_library('psm2', has_headers: 'psm2_mq.h', required: false), threads],
}
