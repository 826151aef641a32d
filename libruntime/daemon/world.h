/* The processes that make up one MPI job on this node, with their arena and published values.
 *
 * When each rank's script runs several MPI programs in turn, the first ones form a world, then the
 * second ones, and so on. */
#ifndef RUNTIME_DAEMON_WORLD_H
#define RUNTIME_DAEMON_WORLD_H

#include "daemon/node.h"

struct member;

/* Handles the rest of WIREUP_JOIN, and welcomes the process into the rank's next world. Fails
 * if the message is malformed, or after reporting a failure. */
bool join_world(struct rank *rank, struct channel *channel, struct message *message);

/* Handles a later message. Fails if it is malformed. */
bool serve_member(struct member *member, struct message *message);

void leave_world(struct member *member);

bool is_in_fence(const struct member *member);
void tell_member(const struct member *member, const struct message *message);

/* Brings a rank's vitals up to date, if it is in a world. Leaving one does so too. */
void read_vitals(struct rank *rank);

/* Reports a fence that can never end. Call it when a rank has exited. */
void check_fences(void);

/* For mpiexec's word that ranks on another node wait in a fence, and that all may go on. */
void await_fence(int generation);
void release_fence(int generation);

/* Handle STREAM_FETCH and STREAM_VALUE. They fail if the message is malformed. */
bool answer_fetch(struct message *message);
bool deliver_value(struct message *message);

#endif
