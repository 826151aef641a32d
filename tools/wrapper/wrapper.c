/* mpicc and its kin: the compiler, with what it needs to find Keel. The build makes one program
 * for each language, by the WRAPPER_ definitions. */
#include "command.h"

#include <keel/core/paths.h>
#include <keel/core/suggest.h>

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMPILER_OPTION "-" WRAPPER_OPTION "="

/* The parts of a command, in their order. */
enum part {
    COMPILER = 1 << 0,
    COMPILE_FLAGS = 1 << 1,
    ARGUMENTS = 1 << 2,
    LINK_FLAGS = 1 << 3,
    INCLUDE_FOLDERS = 1 << 4,
    LIBRARY_FOLDERS = 1 << 5,
    LIBRARY_NAMES = 1 << 6,
    VERSION = 1 << 7,
    WHOLE_COMMAND = COMPILER | COMPILE_FLAGS | ARGUMENTS | LINK_FLAGS,
};

static const struct query {
    const char *name;
    unsigned parts;
} queries[] = {
    {"show", WHOLE_COMMAND},
    {"showme", WHOLE_COMMAND},
    {"showme:compile", COMPILE_FLAGS},
    {"showme:link", LINK_FLAGS},
    {"showme:incdirs", INCLUDE_FOLDERS},
    {"showme:libdirs", LIBRARY_FOLDERS},
    {"showme:libs", LIBRARY_NAMES},
    {"showme:version", VERSION},
    {"showme:command", COMPILER},
    {"compile-info", COMPILER | COMPILE_FLAGS | ARGUMENTS},
    {"link-info", WHOLE_COMMAND},
    {"show-compile-info", COMPILE_FLAGS},
    {"show-link-info", LINK_FLAGS},
    {0},
};

static const char *const compiler_variables[] = {
    "KEEL_" WRAPPER_VARIABLE,
    "OMPI_" WRAPPER_VARIABLE,
    "MPICH_" WRAPPER_VARIABLE,
    "I_MPI_" WRAPPER_VARIABLE,
    NULL,
};

static const char help[] =
    "Usage: " WRAPPER_NAME " [COMPILER ARGUMENT...]\n"
    "Compiles and links " WRAPPER_LANGUAGE " programs with Keel MPI " WRAPPER_VERSION ".\n"
    "\n"
    "  " COMPILER_OPTION "COMPILER, or KEEL_" WRAPPER_VARIABLE "=COMPILER in the environment\n"
    "                    use that compiler in place of " WRAPPER_COMPILER "\n"
    "  -show             print the command, and run nothing (also -showme, -link-info)\n"
    "  -compile-info     the same, without the flags for linking\n"
    "  -showme:compile   print the flags for compiling (also -show-compile-info)\n"
    "  -showme:link      print the flags for linking (also -show-link-info)\n"
    "  -showme:incdirs, -showme:libdirs, -showme:libs, -showme:command, -showme:version\n"
    "                    print the folders, the libraries, the compiler, or Keel's version\n"
    "\n"
    "Every other argument goes to the compiler, --version too.\n";

struct request {
    const struct query *query;
    const char *compiler;
    struct command arguments;
    bool has_input;
    bool stops_early; /* before linking */
};

static bool begins_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words != NULL;
}

/* One dash and two are alike, and so are - and _ within a name. */
static const struct query *find_query(const char *argument)
{
    if (argument[0] != '-')
        return NULL;

    struct keel_suggestion suggestion = {.word = argument + 1 + (argument[1] == '-')};

    for (const struct query *query = queries; query->name; query++) {
        keel_suggest(&suggestion, query->name);
        if (suggestion.best && suggestion.distance == 0)
            return query;
    }

    if (begins_with(suggestion.word, "showme:")) {
        fprintf(stderr, WRAPPER_NAME ": there is no query %s; try -%s\n", argument,
                suggestion.best ? suggestion.best : "-help");
        exit(2);
    }
    return NULL;
}

static void pass_on(struct request *request, const char *argument, const char *previous)
{
    static const char *const early_stops[] = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", NULL};

    add_word(&request->arguments, argument);
    if (argument[0] != '-' || !argument[1] || begins_with(argument, "-l") ||
        begins_with(argument, "-Wl,"))
        request->has_input = true;

    /* After -Xlinker and the like, the word is another program's. */
    if (is_among(argument, early_stops) && !begins_with(previous, "-X"))
        request->stops_early = true;
}

static void read_arguments(struct request *request, char **arguments)
{
    for (char **argument = arguments + 1; *argument; argument++) {
        const struct query *query = find_query(*argument);

        if (query)
            request->query = query;
        else if (begins_with(*argument, COMPILER_OPTION))
            request->compiler = *argument + strlen(COMPILER_OPTION);
        else
            pass_on(request, *argument, argument[-1]);
    }
}

static bool is_given(const char *compiler)
{
    return compiler && compiler[strspn(compiler, " \t")];
}

static void add_compiler(struct command *command, const char *compiler)
{
    for (const char *const *name = compiler_variables; *name && !is_given(compiler); name++)
        compiler = getenv(*name);
    if (!is_given(compiler))
        compiler = WRAPPER_COMPILER;

    /* It may be a path with a space in it, or several words, as in "ccache gcc". */
    if (access(compiler, X_OK) == 0)
        add_word(command, compiler);
    else
        add_each(command, "", compiler);
}

static void add_link_flags(struct command *command)
{
    const char *folder = keel_folder(KEEL_LIBDIR);

    add_option(command, "-L", folder);
    if (strchr(folder, ',')) {
        add_each(command, "", "-Xlinker -rpath -Xlinker");
        add_word(command, folder);
    } else {
        add_option(command, "-Wl,-rpath,", folder);
    }

    /* RUNPATH, unlike RPATH, lets LD_LIBRARY_PATH choose another library of the same ABI. */
    add_word(command, "-Wl,--enable-new-dtags");
    add_each(command, "-l", WRAPPER_LIBRARIES);
}

static void build(struct command *command, const struct request *request, unsigned parts)
{
    if (parts & COMPILER)
        add_compiler(command, request->compiler);

    /* A sanitizer's library has to be in the program, if it is in Keel. */
    if (parts & (COMPILE_FLAGS | LINK_FLAGS))
        add_each(command, "", WRAPPER_FLAGS);
    if (parts & COMPILE_FLAGS) {
        add_each(command, "", WRAPPER_COMPILE_FLAGS);
        add_option(command, "-I", keel_folder(KEEL_INCLUDEDIR));
    }

    for (size_t index = 0; (parts & ARGUMENTS) && index < request->arguments.count; index++)
        add_word(command, request->arguments.words[index]);

    if (parts & LINK_FLAGS)
        add_link_flags(command);
    if (parts & INCLUDE_FOLDERS)
        add_word(command, keel_folder(KEEL_INCLUDEDIR));
    if (parts & LIBRARY_FOLDERS)
        add_word(command, keel_folder(KEEL_LIBDIR));
    if (parts & LIBRARY_NAMES)
        add_each(command, "", WRAPPER_LIBRARIES);
    if (parts & VERSION)
        add_each(command, "", "Keel MPI " WRAPPER_VERSION);
}

static unsigned parts_of(const struct request *request)
{
    unsigned parts = request->query ? request->query->parts : WHOLE_COMMAND;

    /* With a library for its only input, "cc -v" would try to link it. */
    bool links = !request->stops_early && (request->has_input || request->query);

    return parts == WHOLE_COMMAND && !links ? parts & ~(unsigned)LINK_FLAGS : parts;
}

static int run(const struct command *command)
{
    /* Should the compiler be this wrapper again, it will then take its default. */
    for (const char *const *name = compiler_variables; *name; name++)
        unsetenv(*name);

    execvp(command->words[0], command->words);
    fprintf(stderr,
            WRAPPER_NAME ": cannot run the compiler \"%s\": %s; install it, or name another in "
                         "KEEL_" WRAPPER_VARIABLE "\n",
            command->words[0], strerror(errno));
    return 127;
}

int main(int count, char **arguments)
{
    struct request request = {0};
    struct command command = {0};
    int status = EXIT_SUCCESS;

    if (count == 2 && is_among(arguments[1], (const char *[]){"--help", "-help", "-h", NULL})) {
        fputs(help, stdout);
        return EXIT_SUCCESS;
    }

    read_arguments(&request, arguments);
    build(&command, &request, parts_of(&request));
    if (request.query)
        print_command(&command);
    else
        status = run(&command);

    free_command(&command);
    free_command(&request.arguments);
    return status;
}
