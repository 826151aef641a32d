/* Misspelt words find their meaning, and unrelated ones find none.
 *
 * unit:
 */
#include <keel/core/suggest.h>

#include <assert.h>
#include <stddef.h>
#include <string.h>

static const char *meant(const char *word)
{
    static const char *const choices[] = {"tcp", "ucx", "shm", "hostfile", "host", "bind-to", NULL};
    struct keel_suggestion suggestion = {.word = word};

    for (const char *const *choice = choices; *choice; choice++)
        keel_suggest(&suggestion, *choice);
    return suggestion.best ? suggestion.best : "nothing";
}

int main(void)
{
    static const char *const cases[][2] = {
        {"tpc", "tcp"},          {"TCP", "tcp"},         {"sm", "shm"},     {"shmm", "shm"},
        {"hotsfil", "hostfile"}, {"bind_to", "bind-to"}, {"hosts", "host"}, {"psm", "nothing"},
        {"bogus", "nothing"},    {"", "nothing"},
    };

    for (size_t index = 0; index < sizeof cases / sizeof cases[0]; index++)
        assert(!strcmp(meant(cases[index][0]), cases[index][1]));
    return 0;
}
