/* dialect/site.c: chooses the entry for a site, and fills in its template. */
#include "dialect/built_in.h"
#include "dialect/digits.h"
#include "dialect/rewrite.h"
#include "dialect/signature.h"
#include "dialect/spelling.h"
#include "dialect/term.h"

enum { MOST_REPEATED_BYTES = 2000 };

static const Sql *write_argument(Writer *writer, const Term *term, const char *form) {
    if (form == NULL) return term_value(writer, term);
    return rewrite_exists(form) ? rewrite_write(writer, term, form) : term_form(writer, term, form);
}

static bool compose_arguments(Composer *composer, const TemplatePart *part, const Site *site) {
    size_t first = part->arguments.first, end = part->arguments.is_list ? site->args.count : first + 1;
    if (end > site->args.count) return rewrite_decline(composer->writer);
    for (size_t i = first; i < end; i++) {
        const Sql *sql = write_argument(composer->writer, site->args.items[i], part->text);
        TRY(sql);
        if (i > first) compose_text(composer, ", ");
        (part->is_delimited ? compose_sql : compose_operand)(composer, sql);
        TRY(writer_within(composer->writer, LIMIT_LENGTH, composer->buffer.length));
    }
    return true;
}

/* A parser holds as much for CASE as for a bracket. */
static bool compose_branches(Composer *composer, const Site *site) {
    composer->open_brackets++;
    LIST_EACH (const Term, term, site->args) {
        const Sql *sql = term_value(composer->writer, term);
        TRY(sql);
        bool is_last = term_at + 1 == site->args.count;
        compose_text(composer, term_at == 0 ? "WHEN " : term_at % 2 == 1 ? " THEN " : is_last ? " ELSE " : " WHEN ");
        compose_sql(composer, sql);
    }
    composer->open_brackets--;
    return true;
}

static void write_signature(const Site *site, Buffer *out) {
    buffer_printf(out, "%s(", site->name);
    LIST_EACH (const Term, arg, site->args) {
        if (arg_at > 0) buffer_append_char(out, ',');
        signature_write_type(type_of(arg->type.id), out);
    }
    buffer_append_string(out, ") ");
    signature_write_type(site->result, out);
}

static bool compose_signature(Composer *composer, const Site *site) {
    Buffer signature = {0};
    write_signature(site, &signature);
    compose_string(composer, buffer_text(&signature));
    bool ok = buffer_check(&signature, composer->writer->builder->error);
    buffer_free(&signature);
    return ok;
}

static bool compose_digits(Composer *composer, const Site *site) {
    Digits digits = site_digits(composer->writer, site);
    if (!digits.is_known) return rewrite_decline(composer->writer);
    buffer_printf(&composer->buffer, "%d, %d", digits.whole + digits.scale, digits.scale);
    return true;
}

/* The holes that are about the first argument's origin. */
static bool compose_origin(Composer *composer, PartKind kind, const Site *site) {
    const Term *term = site->args.count > 0 ? site->args.items[0] : NULL;
    if (term == NULL || (kind == PART_MARKER ? term->fixed == NULL : term->stored == NULL)) {
        return rewrite_decline(composer->writer);
    }
    if (kind == PART_MARKER) {
        compose_parameter(composer, term->fixed);
        return true;
    }
    const Table *table = term->stored->table;
    compose_string(composer, text_of(kind == PART_TABLE ? table->name : table->columns[term->stored->position].name));
    return true;
}

static void compose_word(Composer *composer, const char *word, const TemplatePart *part, const Site *site) {
    bool is_built_in = part->is_whole_word && site->spellings == NULL;
    (is_built_in ? compose_built_in : compose_text)(composer, word);
}

static bool compose_part(Composer *composer, const TemplatePart *part, const Site *site) {
    switch (part->kind) {
    case PART_TEXT: compose_text(composer, part->text); break;
    case PART_ARGUMENT: return compose_arguments(composer, part, site);
    case PART_NAME: compose_word(composer, site->name, part, site); break;
    case PART_OPERATOR:
        compose_word(composer, site->operator_name != NULL ? site->operator_name : site->name, part, site);
        break;
    case PART_TYPE: compose_sql(composer, term_form(composer->writer, &(Term){site->result}, "type")); break;
    case PART_TYPE_NAME: compose_word(composer, type_info(site->result.id)->name, part, site); break;
    case PART_DECLARED_TYPE: type_format(site->result, &composer->buffer); break;
    case PART_DIGITS: return compose_digits(composer, site);
    case PART_SIGNATURE: return compose_signature(composer, site);
    case PART_TABLE:
    case PART_COLUMN:
    case PART_MARKER: return compose_origin(composer, part->kind, site);
    case PART_BRANCHES: return compose_branches(composer, site);
    case PART_OPEN: compose_text(composer, site->is_distinct ? "(DISTINCT " : "("); break;
    case PART_CLOSE:
        if (site->inside != NULL) compose_sql(composer, site->inside);
        compose_text(composer, ")");
        if (site->after != NULL) compose_sql(composer, site->after);
        break;
    }
    return true;
}

static bool takes_clauses(const Entry *entry) {
    LIST_EACH (const TemplatePart, part, entry->parts) {
        if (part->kind == PART_CLOSE) return true;
    }
    return false;
}

/* Nesting entries that repeat an argument makes the text, and the source's work, grow exponentially. */
static bool check_repeats(Writer *writer, const Entry *entry, const Site *site) {
    unsigned seen = 0;
    LIST_EACH (const TemplatePart, part, entry->parts) {
        size_t at = part->arguments.first;
        if (part->kind != PART_ARGUMENT || part->arguments.is_list || at >= site->args.count) continue;
        const Term *arg = site->args.items[at];
        bool is_long = arg->bare == NULL && arg->value != NULL && arg->value->text.length > MOST_REPEATED_BYTES;
        if (is_long && (seen >> at & 1)) return writer_refuse(writer, "%s would repeat a long argument", site->name);
        seen |= 1U << at;
    }
    return true;
}

static const Sql *fill(Writer *writer, const Entry *entry, const Site *site) {
    bool has_clauses = site->is_distinct || site->inside != NULL || site->after != NULL;
    if (has_clauses && !takes_clauses(entry)) TRY(rewrite_decline(writer));
    const TemplatePart *first = entry->parts.items[0];
    if (entry->parts.count == 1 && first->kind == PART_ARGUMENT && !first->arguments.is_list) {
        if (first->arguments.first >= site->args.count) TRY(rewrite_decline(writer));
        return write_argument(writer, site->args.items[first->arguments.first], first->text);
    }
    TRY(check_repeats(writer, entry, site));
    Composer composer = {writer};
    LIST_EACH (const TemplatePart, part, entry->parts) {
        if (!composer.has_failed && !compose_part(&composer, part, site)) composer.has_failed = true;
    }
    return compose_finish(&composer, entry->is_atom);
}

static void explain_missing(Writer *writer, EntryKind kind, const Site *site) {
    const char *dialect = writer->dialect->name;
    if (kind == ENTRY_CLAUSE) {
        writer_set_refusal(writer, "dialect %s has no clause \"%s\"", dialect, site->name);
    } else if (kind == ENTRY_FORM) {
        writer_set_refusal(writer, "dialect %s has no form \"%s\" for this %s", dialect, site->name,
                           type_name(site->result.id));
    } else {
        enum { MOST_SHOWN_ARGUMENTS = 4 };
        Buffer types = {0};
        for (size_t i = 0; i < MIN(site->args.count, MOST_SHOWN_ARGUMENTS); i++) {
            buffer_printf(&types, "%s%s", i > 0 ? ", " : "", type_name(((const Term *)site->args.items[i])->type.id));
        }
        if (site->args.count > MOST_SHOWN_ARGUMENTS) buffer_append_string(&types, ", ...");
        if (string_equal(site->name, "::")) buffer_printf(&types, " AS %s", type_name(site->result.id));
        writer_set_refusal(writer, "dialect %s has no %s entry for %s(%s%.*s)%s", dialect, entry_kind_name(kind),
                           string_equal(site->name, "::") ? "CAST" : site->name, site->is_distinct ? "DISTINCT " : "",
                           TEXT_ARGS(buffer_text(&types)), site->is_windowed ? " over a window" : "");
        buffer_free(&types);
    }
}

static bool check_types_are_known(Writer *writer, const Site *site) {
    if (site->is_aggregate || !dialect_has(writer->dialect, FEATURE_UNTYPED_NULL)) return true;
    LIST_EACH (const Term, arg, site->args) {
        if (arg->hands_on_null)
            return writer_refuse(writer, "the source may lose the type of a value that is always NULL");
    }
    return true;
}

const Sql *site_write(Writer *writer, EntryKind kind, const Site *site) {
    if (kind != ENTRY_FORM) TRY(check_types_are_known(writer, site));
    const char *earlier = writer->refusal, *obstacle = NULL;
    List entries = dialect_entries_named(writer->dialect, kind, site->name);
    if (entries.count == 0 && kind == ENTRY_EXACT) entries = spellings_find(site->spellings, writer->dialect);
    LIST_EACH (const Entry, entry, entries) {
        if (!entry_matches(writer, entry, site)) continue;
        if (entry->parts.count == 0) break;
        writer->refusal = NULL;
        const Sql *sql = fill(writer, entry, site);
        if (sql != NULL) {
            writer->refusal = earlier;
            Builder *builder = writer->builder;
            if (writer->used_entries != NULL)
                TRY(list_push_unique(builder->arena, writer->used_entries, entry, builder->error));
            return sql;
        }
        TRY(writer->refusal);
        if (!rewrite_was_declined(writer)) obstacle = writer->refusal;
    }
    writer->refusal = obstacle;
    if (obstacle == NULL) explain_missing(writer, kind, site);
    return NULL;
}

const Sql *clause_write(Writer *writer, const char *name, const Sql *const *args, size_t count) {
    Site site = {name};
    for (size_t i = 0; i < count; i++) {
        TRY(builder_push(writer->builder, &site.args, term_computed(writer, args[i], type_of(TYPE_UNKNOWN))));
    }
    return site_write(writer, ENTRY_CLAUSE, &site);
}
