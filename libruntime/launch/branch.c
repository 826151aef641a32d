#include "launch/branch.h"

#include "common/wireup.h"
#include "launch/protocol.h"

#include <keel/core/log.h>
#include <keel/os/address.h>
#include <keel/os/process.h>

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NOISE_SHOWN = 600
};

static void read_complaints(struct branch *branch)
{
    struct buffer *kept = &branch->complaints;
    char data[NOISE_LIMIT];
    ssize_t size = read(branch->stream.complaints, data, sizeof data);

    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
        event_del(branch->complaining);
    if (size <= 0)
        return;

    keel_log("launcher", KEEL_LOG_INFO, "%s: %.*s", branch->host->name, (int)size, data);
    buffer_add(kept, data, (size_t)size);
    if (kept->size > NOISE_SHOWN)
        buffer_drop(kept, kept->size - NOISE_SHOWN);
}

static void on_complaint(int descriptor, short what, void *branch)
{
    (void)descriptor;
    (void)what;
    read_complaints(branch);
}

void hear_complaints(struct branch *branch)
{
    if (branch->stream.complaints <= 0)
        return;

    evutil_make_socket_nonblocking(branch->stream.complaints);
    branch->complaining = new_watch(branch->stream.complaints, EV_READ, on_complaint, branch);
    event_add(branch->complaining, NULL);
}

static void note_group(struct branch *branch, int rank, pid_t group)
{
    if (rank >= branch->group_count) {
        int count = 2 * rank + 1;

        branch->groups = need(realloc(branch->groups, (size_t)count * sizeof *branch->groups));
        while (branch->group_count < count)
            branch->groups[branch->group_count++] = 0;
    }
    branch->groups[rank] = group;
}

void note_belongings(struct branch *branch, struct message message)
{
    if (message.type == STREAM_ADDRESS)
        snprintf(branch->address, sizeof branch->address, "%s", take_text(&message, TEXT_LIMIT));
    if (message.type != STREAM_STARTED && message.type != STREAM_EXITED)
        return;

    int rank = take_number(&message, 0, RANK_LIMIT);
    pid_t group = message.type == STREAM_STARTED ? take_number(&message, 2, INT32_MAX) : 0;
    if (!message.malformed)
        note_group(branch, rank, group);
}

/* The daemon left this session, so whatever else is in it was never one of the ranks. */
void clear_up_after(const struct branch *branch)
{
    for (int rank = 0; rank < branch->group_count; rank++)
        if (branch->groups[rank])
            kill(-branch->groups[rank], SIGKILL);
    keel_os_end_descendants(getsid(0));

    if (*branch->address)
        keel_os_forget_address(branch->address);
}

void kill_carrier(const struct branch *branch)
{
    pid_t process = branch->stream.process;

    if (process > 0 && (branch->is_direct || kill(-process, SIGKILL) != 0))
        kill(process, SIGKILL);
}

bool reap_carrier(struct branch *branch, int options, int *wait_status)
{
    pid_t reaped = -1;

    *wait_status = 0;
    while (branch->stream.process > 0 &&
           (reaped = waitpid(branch->stream.process, wait_status, options)) < 0 && errno == EINTR)
        continue;

    if (reaped != 0)
        branch->stream.process = 0;
    return reaped != 0;
}

/* Makes one line of the end of a text, with no control characters for the user's terminal. */
static void quote_last_words(const struct buffer *noise, char line[NOISE_SHOWN + 1])
{
    size_t length = 0;

    for (size_t index = noise->size > NOISE_SHOWN ? noise->size - NOISE_SHOWN : 0;
         index < noise->size; index++) {
        char byte = buffer_data(noise)[index];

        if (byte != ' ' && !iscntrl((unsigned char)byte))
            line[length++] = byte;
        else if (length > 0 && line[length - 1] != ' ')
            line[length++] = ' ';
    }
    line[length - (length > 0 && line[length - 1] == ' ')] = '\0';
}

static void explain_failed_start(const struct branch *branch, const char *words, int wait_status,
                                 struct keel_error *error)
{
    char ending[48];

    if (WIFSIGNALED(wait_status))
        snprintf(ending, sizeof ending, "it was killed by %s", signal_name(WTERMSIG(wait_status)));
    else
        snprintf(ending, sizeof ending, "it exited with status %d", WEXITSTATUS(wait_status));

    keel_fail(error, "the launcher \"%s\" cannot start Keel on %s: %s", branch->launcher_name,
              branch->host->name, *words ? words : ending);
}

int explain_loss(struct branch *branch, int wait_status, struct keel_error *error)
{
    const char *host = branch->host->name;
    bool has_greeted = !branch->channel.marker;
    char words[NOISE_SHOWN + 1];

    if (branch->complaining)
        read_complaints(branch);
    quote_last_words(has_greeted || branch->complaints.size > 0 ? &branch->complaints
                                                                : &branch->channel.received,
                     words);

    if (branch->is_cut_off) {
        keel_fail(error, "the host %s has not answered for longer than transport.tcp.outage allows",
                  host);
    } else if (!has_greeted && !branch->is_direct) {
        explain_failed_start(branch, words, wait_status, error);
    } else if (branch->channel.misbehaved) {
        keel_fail(error, "the daemon on %s sent a message that makes no sense", host);
    } else if (*words) {
        keel_fail(error, "lost the daemon on %s; the launcher said: %s", host, words);
    } else if (WIFSIGNALED(wait_status)) {
        keel_fail(error, "the daemon on %s was killed by %s", host,
                  signal_name(WTERMSIG(wait_status)));
        return 128 + WTERMSIG(wait_status);
    } else {
        keel_fail(error, "the daemon on %s exited early, with status %d", host,
                  WEXITSTATUS(wait_status));
    }
    return EXIT_FAILURE;
}
