/* The daemon of one node: it starts that node's ranks, connects them, and sees them out. */
#ifndef RUNTIME_DAEMON_DAEMON_H
#define RUNTIME_DAEMON_DAEMON_H

/* Turns the process into the daemon, until the job is over. Gives the exit status. */
int serve_launcher(int from_launcher, int to_launcher);

#endif
