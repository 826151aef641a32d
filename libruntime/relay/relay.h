/* What a launcher starts on another host. It forks that host's daemon and clears up should that be
 * killed, starts the hosts below it, and passes their messages on. */
#ifndef RUNTIME_RELAY_RELAY_H
#define RUNTIME_RELAY_RELAY_H

/* With this as its only argument, mpiexec is a relay, on its stdin and stdout. */
#define RELAY_OPTION "--keel-daemon"

/* Turns the process into the relay, until the job is over. Gives the exit status. */
int run_relay(void);

#endif
