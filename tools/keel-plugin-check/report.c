/* Judges each attempt, and tells the user. */
#include "attempt.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define LINES_SHOWN 12
#define INDENT "             "

enum verdict {
    PASSED,
    FAILED,
    SKIPPED,
    IRRELEVANT,
    VERDICTS,
};

/* What an attempt's processes wrote. */
struct testimony {
    bool has_evidence; /* that the check ran to its end, or that the plugin took a call */
    int line_count;
    char lines[LINES_SHOWN][1200];
};

/* What mpiexec says of the kit's own doings. */
static bool is_aftermath(const char *line)
{
    return strncmp(line, "mpiexec: ", strlen("mpiexec: ")) == 0 &&
           (strstr(line, "received SIGTERM") || strstr(line, "exited with status 77"));
}

static void take_line(struct testimony *testimony, const struct check *check, const char *line)
{
    char taken[128];

    snprintf(taken, sizeof taken, " ranks: %s, ", request.plugin->name);
    if (strstr(line, check->program ? taken : PASSED_LINE)) {
        testimony->has_evidence = true;
        return;
    }

    bool is_log = check->program && strstr(line, ": collective");

    if (strncmp(line, "keel: ", strlen("keel: ")) == 0)
        line += strlen("keel: ");
    for (int index = 0; index < testimony->line_count; index++)
        if (strcmp(testimony->lines[index], line) == 0)
            return;
    if (!is_log && !is_aftermath(line) && *line && testimony->line_count < LINES_SHOWN)
        snprintf(testimony->lines[testimony->line_count++], sizeof testimony->lines[0], "%s", line);
}

static void hear(struct testimony *testimony, const struct check *check, FILE *output)
{
    char line[sizeof testimony->lines[0]];

    while (fgets(line, sizeof line, output)) {
        line[strcspn(line, "\n")] = '\0';
        take_line(testimony, check, line);
    }
}

/* `remark` gets whatever the processes cannot have said themselves. */
static enum verdict judge(const struct check *check, const struct attempt *attempt,
                          bool has_evidence, struct keel_error *remark)
{
    int status = WIFEXITED(attempt->wait_status) ? WEXITSTATUS(attempt->wait_status) : -1;

    if (attempt->has_hung)
        keel_fail(remark, "it hangs: the check had not ended after %d s", request.seconds);
    else if (status < 0)
        keel_fail(remark, "it ends the process: %s", strsignal(WTERMSIG(attempt->wait_status)));
    else if (status == STATUS_SKIPPED)
        return SKIPPED;
    else if (status == STATUS_IRRELEVANT)
        return IRRELEVANT;
    else if (status == 0 && has_evidence)
        return PASSED;
    else if (status == 0 && !check->program)
        keel_fail(remark, "it ends the process, with the status 0");
    else if (status == 0) {
        keel_fail(remark, "it took no call: it declined all, or its priority is below p2p's");
        return SKIPPED;
    }
    return FAILED;
}

static enum verdict run_check(const struct check *check)
{
    static const char *const words[] = {
        [PASSED] = "ok", [FAILED] = "FAILED", [SKIPPED] = "skipped"};
    struct attempt attempt = attempt_check(check);
    struct testimony testimony = {0};
    struct keel_error remark = {""};

    hear(&testimony, check, attempt.output);
    fclose(attempt.output);

    enum verdict verdict = judge(check, &attempt, testimony.has_evidence, &remark);

    if (verdict == IRRELEVANT)
        return verdict;

    printf("  %-8s %s: %s\n", words[verdict], check->name, check->promise);
    if (*remark.text)
        printf(INDENT "%s\n", remark.text);
    for (int index = 0; verdict != PASSED && index < testimony.line_count; index++)
        printf(INDENT "%s\n", testimony.lines[index]);
    return verdict;
}

static bool is_wanted(const struct check *check)
{
    size_t length = strlen(check->name);

    for (const char *rest = request.only; rest; rest = strchr(rest, ',')) {
        rest += *rest == ',';
        if (strcspn(rest, ",") == length && strncmp(rest, check->name, length) == 0)
            return true;
    }
    return !request.only;
}

bool run_checks(const struct check *checks)
{
    const struct keel_plugin_info *plugin = request.plugin;
    int tally[VERDICTS] = {0};

    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%s.%s, from %s\n", plugin->kind, plugin->name, plugin->path);

    for (const struct check *check = checks; check->name; check++) {
        if (!is_wanted(check))
            continue;

        enum verdict verdict = run_check(check);

        tally[verdict]++;
        if (verdict == FAILED && check->is_basic && !request.only) {
            puts("The other checks depend on that one, and were not run.");
            break;
        }
    }

    printf("%d passed, %d failed, %d skipped\n", tally[PASSED], tally[FAILED], tally[SKIPPED]);
    return tally[FAILED] == 0;
}
