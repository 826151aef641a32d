/* A program that uses inih itself finds its switches as it left them.
 *
 * unit:
 */
#include <keel/core/settings.h>

#include <assert.h>
#include <dlfcn.h>
#include <string.h>

int main(void)
{
    bool *multiline = dlsym(RTLD_DEFAULT, "ini_allow_multiline");
    int *line_limit = dlsym(RTLD_DEFAULT, "ini_max_line");
    struct keel_error error;

    assert(multiline && line_limit);
    *multiline = true;
    *line_limit = 12;

    assert(keel_core_start((const char *[]){"log=error", NULL}, &error));
    assert(*multiline && *line_limit == 12);

    /* Only the first start counts. */
    assert(keel_core_start((const char *[]){"log=bogus", NULL}, &error));
    assert(!strcmp(keel_text_setting("log"), "error"));
    return 0;
}
