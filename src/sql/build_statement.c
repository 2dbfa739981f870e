/* sql/build_statement.c: makes statements and their parts. */
#include "sql/build.h"

AstStatement *build_spanned(Parser *parser, Token before, AstStatement *statement) {
    statement->position = before.next;
    TRY(statement->text = parser_text_after(parser, before));
    return statement;
}

bool build_add_statement(Parser *parser, Token before, AstStatement *statement) {
    TRY(build_check_no_into(parser));
    return parser_push(parser, &parser->result.list, build_spanned(parser, before, statement));
}

AstStatement *build_explain(Parser *parser, List options, Token before, AstStatement *statement) {
    TRY(build_list(parser, options, &options) && build_spanned(parser, before, statement));
    return NODE(parser, AstStatement, STATEMENT_EXPLAIN, .explain = {options, statement});
}

AstOption *build_option(Parser *parser, Token token, const char *name, const char *value) {
    return NODE(parser, AstOption, name, value, .position = token.position);
}

AstAssignTarget *build_assign_target(Parser *parser, AstExpr *path) {
    const AstExpr *column = path;
    while (column->kind != AST_COLUMN) column = column->args.items[0];
    return NODE(parser, AstAssignTarget, column->name.items[0], path == column ? NULL : path, column->position);
}

bool build_copy(Parser *parser, AstCopy *copy, List options) {
    if (copy->query != NULL && copy->is_from) {
        return parser_reject(parser, copy->query->position, "COPY FROM needs a table, not a query");
    }
    if (copy->query != NULL && copy->query->kind == STATEMENT_CREATE_TABLE_AS) {
        return parser_refuse(parser, copy->query->position, "COPY (SELECT INTO)");
    }
    if (copy->is_program && copy->file == NULL)
        return parser_reject(parser, 0, "STDIN/STDOUT not allowed with PROGRAM");
    if (copy->where != NULL && !copy->is_from) {
        return parser_reject(parser, ast_expr_start(copy->where), "WHERE clause not allowed with COPY TO");
    }
    return list_extend(parser->arena, &copy->options, options, parser->error);
}

AstStatement *build_new_table(Parser *parser, AstRelation *table, Lifetime lifetime) {
    AstCreateTable create = {table, .temporary = lifetime == LIFETIME_TEMPORARY,
                             .unlogged = lifetime == LIFETIME_UNLOGGED};
    return NODE(parser, AstStatement, STATEMENT_CREATE_TABLE, .create_table = create);
}

bool build_add_element(Parser *parser, AstCreateTable *table, TableElement element) {
    if (element.column != NULL) return parser_push(parser, &table->columns, element.column);
    return parser_push(parser, &table->constraints, element.constraint);
}

AstStatement *build_new_view(Parser *parser, AstRelation *view, Lifetime lifetime, bool or_replace) {
    TRY(lifetime != LIFETIME_UNLOGGED ||
        parser_reject(parser, 0, "views cannot be unlogged because they do not have storage"));
    AstCreateView create = {view, .or_replace = or_replace, .temporary = lifetime == LIFETIME_TEMPORARY};
    return NODE(parser, AstStatement, STATEMENT_CREATE_VIEW, .create_view = create);
}

AstConstraint *build_constraint(Parser *parser, AstConstraintKind kind, Token first) {
    return NODE(parser, AstConstraint, kind, .position = first.position);
}

bool build_timing(Parser *parser, AstConstraint *constraint, Timing timing) {
    bool is_key = constraint->kind == AST_CONSTRAINT_UNIQUE || constraint->kind == AST_CONSTRAINT_PRIMARY_KEY ||
                  constraint->kind == AST_CONSTRAINT_FOREIGN_KEY;
    if (timing.deferrable && !is_key) return parser_reject(parser, timing.position, "only a key can be DEFERRABLE");
    constraint->deferrable |= timing.deferrable;
    constraint->initially_deferred |= timing.deferred;
    return true;
}

bool build_column_timing(Parser *parser, AstColumnDefinition *column, Timing timing) {
    if (column->constraints.count == 0) return parser_reject(parser, timing.position, "misplaced DEFERRABLE clause");
    return build_timing(parser, list_last(column->constraints), timing);
}

AstStatement *build_set(Parser *parser, const char *name, List values) {
    TRY(build_list(parser, values, &values));
    return NODE(parser, AstStatement, STATEMENT_SET, .set = {name, .values = values});
}

AstStatement *build_show(Parser *parser, const char *name) {
    static const struct {
        const char *name;
        AstStatementKind kind;
    } listings[] = {
        {"tables", STATEMENT_SHOW_TABLES},
        {"indexes", STATEMENT_SHOW_INDEXES},
        {"sources", STATEMENT_SHOW_SOURCES},
    };
    for (size_t i = 0; name != NULL && i < COUNT_OF(listings); i++) {
        if (string_equal(name, listings[i].name)) return NODE(parser, AstStatement, listings[i].kind, .relation = NULL);
    }
    return NODE(parser, AstStatement, STATEMENT_SHOW, .name = name);
}

bool build_scroll(Parser *parser, AstDeclare *declare, AstSwitch scroll) {
    if (declare->scroll != AST_UNSAID && declare->scroll != scroll) {
        return error_set(parser->error, SQLSTATE_INVALID_CURSOR_DEFINITION, "cannot specify both SCROLL and NO SCROLL");
    }
    declare->scroll = scroll;
    return true;
}
