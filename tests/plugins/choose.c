/* Prints the candidates among the transports, and loads none. */
#include <keel/core/plugins.h>
#include <keel/core/settings.h>

int main(void)
{
    const struct keel_candidate *candidates;
    struct keel_error error;
    size_t count;

    if (!keel_core_start(NULL, &error) ||
        !keel_select_plugins("transport", &candidates, &count, &error)) {
        fprintf(stderr, "%s\n", error.text);
        return 1;
    }

    for (size_t index = 0; index < count; index++)
        printf("%s%s%s\n", candidates[index].name, candidates[index].requested ? ":requested" : "",
               candidates[index].remote ? ":remote" : "");
    return 0;
}
