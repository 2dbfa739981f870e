#include "dialect/built_in.h"

#include "dialect/term.h"

static bool is_shadowed(const Writer *writer, const char *name) {
    static const char prefix[] = "shadowed=";
    if (writer->table == NULL) return false;
    LIST_EACH (const char, trait, writer->table->traits) {
        if (strncmp(trait, prefix, strlen(prefix)) == 0 && string_equal(trait + strlen(prefix), name)) return true;
    }
    return false;
}

void compose_built_in(Composer *composer, const char *name) {
    Writer *writer = composer->writer;
    const char *clause = *name >= 'a' && *name <= 'z' ? "built_in_name" : "built_in_operator";
    if (!is_shadowed(writer, name) || dialect_entries_named(writer->dialect, ENTRY_CLAUSE, clause).count == 0) {
        compose_text(composer, name);
        return;
    }
    const Sql bare = {text_of(name), .is_atom = true}, *argument = WRITER_COPY(writer, bare);
    compose_sql(composer, argument != NULL ? clause_write(writer, clause, &argument, 1) : NULL);
}
