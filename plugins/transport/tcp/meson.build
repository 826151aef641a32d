# Elsewhere than on Linux, epoll and timerfd come from libepoll-shim.
epoll = host_machine.system() == 'linux' ? [] : [dependency('epoll-shim', required: false)]

plugins += {
  'kind': 'transport',
  'name': 'tcp',
  'sources': files(
    'accept.c', 'address.c', 'dial.c', 'events.c', 'handshake.c', 'inflow.c', 'link.c', 'outflow.c',
    'tcp.c',
  ),
  'dependencies': [dependency('libsodium', required: false), threads] + epoll,
}
