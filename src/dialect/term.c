/* dialect/term.c: makes terms, and spells them in their forms. */
#include "dialect/term.h"

enum { MOST_NESTED_FORMS = 8 };

const Term *term_copy(Writer *writer, Term term) { return WRITER_COPY(writer, term); }

const Term *term_computed(Writer *writer, const Sql *value, Type type) {
    return value == NULL ? NULL : term_copy(writer, (Term){.type = type, .value = value, .varies = true});
}

const Sql *term_value(Writer *writer, const Term *term) {
    TRY(term);
    if (term->value != NULL) return term->value;
    const char *dialect = writer->dialect->name, *type = type_name(term->type.id);
    if (term->stored != NULL) {
        writer_set_refusal(writer, "dialect %s cannot compute with column \"%s\"", dialect, term->stored->name);
    } else {
        writer_set_refusal(writer, "dialect %s cannot write this value of type %s", dialect, type);
    }
    return NULL;
}

static const Sql *write_form(Writer *writer, const Term *term, const char *form) {
    if (writer->form_depth == MOST_NESTED_FORMS) {
        TRY(writer_refuse(writer, "form \"%s\" of dialect %s refers to itself", form, writer->dialect->name));
    }
    Site site = {form, {(void *[]){(void *)term}, 1, 1}, term->type};
    writer->form_depth++;
    const Sql *sql = site_write(writer, ENTRY_FORM, &site);
    writer->form_depth--;
    return sql;
}

static bool has_form(Writer *writer, const Term *term, const char *form) {
    Site site = {form, {(void *[]){(void *)term}, 1, 1}, term->type};
    List entries = dialect_entries_named(writer->dialect, ENTRY_FORM, form);
    LIST_EACH (const Entry, entry, entries) {
        if (entry_matches(writer, entry, &site)) return true;
    }
    return false;
}

const Sql *term_form(Writer *writer, const Term *term, const char *form) {
    TRY(term);
    const char *stand_in = string_equal(form, "sort") ? "order" : string_equal(form, "group") ? "equal" : NULL;
    if (stand_in != NULL && !has_form(writer, term, form)) form = stand_in;
    if (string_equal(form, "export") && !has_form(writer, term, form)) return term_value(writer, term);
    if (string_equal(form, "fetch") && !has_form(writer, term, form)) return term->bare;
    return write_form(writer, term, form);
}

bool term_form_is_value(Writer *writer, const Term *term, const char *form) {
    const Sql *sql = term_form(writer, term, form);
    TRY(sql);
    return sql_equal(sql, term->value) ||
           writer_refuse(writer, "the source has its own idea of \"%s\" for type %s", form, type_name(term->type.id));
}

static const Term *read_bare(Writer *writer, Term term) {
    if (term.bare == NULL) return writer_forget(writer) ? term_copy(writer, term) : NULL;
    term.value = term.bare;
    term.value = write_form(writer, &term, "read");
    TRY(term.value != NULL || writer_forget(writer));
    term.is_converted = term.stored != NULL && !sql_equal(term.bare, term.value);
    return term_copy(writer, term);
}

const Term *term_stored(Writer *writer, const Sql *reference, const Column *column) {
    TRY(reference);
    return read_bare(
        writer, (Term){.type = column->type, .bare = reference, .stored = column, .is_column = true, .varies = true});
}

const Term *term_fixed(Writer *writer, const Expr *expr) {
    TRY(expr);
    Term term = {.type = expr->type, .fixed = expr};
    term.bare = write_form(writer, &term, expr->kind == EXPR_CONSTANT ? "literal" : "parameter");
    return read_bare(writer, term);
}
