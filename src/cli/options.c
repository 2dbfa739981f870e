/* cli/options.c: the command line of `weir` without a subcommand. */
#include "cli/options.h"

const char options_help[] = "Weir runs PostgreSQL's SQL across many databases at once.\n"
                            "\n"
                            "Usage:\n"
                            "  weir [OPTION]... [[NAME=]URI]...\n"
                            "  weir serve [OPTION]... [[NAME=]URI]...   a server; see \"weir serve --help\"\n"
                            "  weir odbc-install [OPTION]...            register the ODBC driver\n"
                            "  weir verify [--dialect FILE] [NAME=]URI  test a dialect against a live source\n"
                            "\n"
                            "Options:\n"
                            "  -c, --command SQL    run SQL; may be repeated\n"
                            "  -f, --file FILE      run the SQL in FILE (- for standard input); may be repeated\n"
                            "      --format FORMAT  print rows as table (the default), csv or json\n"
                            "      --catalog FILE   keep attached sources and views in FILE\n"
                            "      --extension NAME load a bundled extension, or one by its path; may be repeated\n"
                            "  -h, --help           show this help\n"
                            "  -V, --version        show the version\n"
                            "\n"
                            "Sources:\n"
                            "  postgresql://user:password@host:port/database\n"
                            "  h2://user:password@host:port/database\n"
                            "  sqlite:PATH, or a path that ends in .db, .sqlite or .sqlite3\n"
                            "  trino://user@host:port/catalog/schema\n"
                            "  odbc:CONNECTION-STRING\n"
                            "  csv:PATH, or a path to a .csv or .tsv file or a folder\n"
                            "\n"
                            "Without -c or -f, weir is a shell on a terminal and reads standard input otherwise.\n"
                            "The exit status is 0, 1 for a failed statement, or 2 for a wrong call.\n"
                            "\n"
                            "Example:\n"
                            "  weir crm=postgresql://app@db1/crm shop=shop.db -c \"SELECT c.country, sum(o.total)\n"
                            "    FROM crm.customers c JOIN shop.orders o ON o.customer_id = c.id GROUP BY 1\"\n";

/* The "-" delivers operands in place, so that options may follow them whatever the environment says. */
static const char short_options[] = "-:c:f:hV";
static const struct option long_options[] = {
    {"command", required_argument, NULL, 'c'},
    {"file", required_argument, NULL, 'f'},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"catalog", required_argument, NULL, OPTION_CATALOG},
    {"extension", required_argument, NULL, OPTION_EXTENSION},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

#define wrong_call(error, ...) error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, __VA_ARGS__)

bool options_parse_source(Arena *arena, const char *argument, SourceArgument *out, Error *error) {
    /* An "=" that follows a scheme or a folder is part of the URI. */
    size_t name_length = strcspn(argument, "=:/");
    *out = (SourceArgument){.uri = argument};
    if (argument[name_length] == '=') {
        if (name_length == 0) return wrong_call(error, "a source has no name before \"=\"");
        out->uri = argument + name_length + 1;
        TRY(out->name = arena_string(arena, (Text){argument, name_length}, error));
    }
    return out->uri[0] != '\0' || wrong_call(error, "source \"%s\" has no URI", out->name ? out->name : "");
}

static bool add_source(Arena *arena, Options *options, const char *argument, Error *error) {
    return options_parse_source(arena, argument, &options->sources[options->source_count++], error);
}

static bool refuse_option(const char *argument, Error *error) {
    if (!text_starts_with(text_of(argument), "--")) return wrong_call(error, "unknown option \"-%c\"", optopt);
    return wrong_call(error, "unknown option \"%.*s\"", (int)strcspn(argument, "="), argument);
}

static bool take_option(Arena *arena, Options *options, int option, const char *argument, Error *error) {
    switch (option) {
    case OPTION_OPERAND: return add_source(arena, options, optarg, error);
    case 'c':
    case 'f': options->inputs[options->input_count++] = (Input){.is_file = option == 'f', .text = optarg}; return true;
    case OPTION_FORMAT:
        options->format = format_named(optarg);
        return options->format != NULL || wrong_call(error, "unknown format \"%s\": use table, csv or json", optarg);
    case OPTION_CATALOG:
        options->catalog = optarg;
        return optarg[0] != '\0' || wrong_call(error, "option \"--catalog\" needs a file name");
    case OPTION_EXTENSION:
        return optarg[0] != '\0' ? list_push(arena, &options->extensions, optarg, error)
                                 : wrong_call(error, "option \"--extension\" needs a name");
    case 'h': options->help = true; return true;
    case 'V': options->version = true; return true;
    case ':': return wrong_call(error, "option \"%s\" needs a value", argument);
    default: return refuse_option(argument, error);
    }
}

bool options_parse_set(Arena *arena, int argc, char **argv, const OptionSet *set, Options *out, Error *error) {
    *out = (Options){.format = &format_table};
    TRY(out->inputs = arena_array(arena, (size_t)argc, sizeof *out->inputs, error));
    TRY(out->sources = arena_array(arena, (size_t)argc, sizeof *out->sources, error));
    for (;;) {
        const char *argument = argv[optind];
        int index = 0, option = getopt_long(argc, argv, set->short_options, set->long_options, &index);
        if (option == -1) break;
        TRY(option >= OPTION_FIRST_UNSHARED ? set->take(set->context, &set->long_options[index], optarg, error)
                                            : take_option(arena, out, option, argument, error));
    }
    for (int i = optind; i < argc; i++) TRY(add_source(arena, out, argv[i], error));
    return true;
}

bool options_parse(Arena *arena, int argc, char **argv, Options *out, Error *error) {
    return options_parse_set(arena, argc, argv, &(OptionSet){short_options, long_options}, out, error);
}
