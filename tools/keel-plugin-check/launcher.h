/* What a launcher is given to start, in place of Keel's daemon. */
#ifndef PLUGIN_CHECK_LAUNCHER_H
#define PLUGIN_CHECK_LAUNCHER_H

#define DAEMON_OPTION "--act-as-daemon"

/* Gives the exit status. `words` follow the option, and end with NULL. */
int act_as_daemon(char **words);

#endif
