// grammar/writes.y: INSERT, UPDATE, DELETE, MERGE, TRUNCATE and COPY.

%type write {AstStatement *}
write(A) ::= bare_write(A).
write(A) ::= with(W) bare_write(S). { A = S; A->write.with = W; }

%type bare_write {AstStatement *}
bare_write(A) ::= INSERT INTO relation(R) as_name_opt(N) insert_rows(S) on_conflict_opt(C) returning_opt(L). {
    A = S;
    A->write.table = R;
    A->write.alias = N;
    A->write.on_conflict = C;
    A->write.returning = L;
}
bare_write(A) ::= INSERT OVERWRITE table_opt relation(R) overwritten_opt(P) insert_rows(S) returning_opt(L). {
    A = S;
    A->write.table = R;
    A->write.overwrite = true;
    A->write.partition = P;
    A->write.returning = L;
}
bare_write(A) ::= UPDATE table(R) write_alias(N) SET assignments(S) from_opt(F) write_where(W) returning_opt(L). {
    COMMAND(A, STATEMENT_UPDATE,
            .write = {.table = R, .alias = N, .assignments = S, .from = F, .where = W, .returning = L});
}
bare_write(A) ::= DELETE FROM table(R) write_alias(N) using_opt(F) write_where(W) returning_opt(L). {
    COMMAND(A, STATEMENT_DELETE, .write = {.table = R, .alias = N, .from = F, .where = W, .returning = L});
}
bare_write(A) ::= MERGE INTO table(R) write_alias(N) USING from_item(F) ON expr(X) merge_clauses(L). {
    COMMAND(A, STATEMENT_MERGE, .write = {.table = R, .alias = N, .where = X, .merge_clauses = L});
    PUSH(A->write.from, F);
}

// In UPDATE t SET, SET is not an alias.
%type write_alias {const char *}
write_alias(A) ::= . [SIGN]       { A = NULL; }
write_alias(A) ::= alias_name(N). { A = N.text; }

%type using_opt {List}
using_opt(A) ::= .                    { A = NONE; }
using_opt(A) ::= USING from_items(L). { A = L; }

write_where(A) ::= where_opt(A).
write_where ::= WHERE CURRENT(K) OF name. { REFUSE(K, "WHERE CURRENT OF"); }

%type returning_opt {List}
returning_opt(A) ::= .                     { A = NONE; }
returning_opt(A) ::= RETURNING targets(L). { A = L; }

// INSERT

%type insert_rows {AstStatement *}
insert_rows(A) ::= DEFAULT VALUES.                                  { COMMAND(A, STATEMENT_INSERT); }
insert_rows(A) ::= insert_query(A).
insert_rows(A) ::= LPAREN assign_targets(L) RPAREN insert_query(S). { A = S; A->write.columns = L; }

%type insert_query {AstStatement *}
insert_query(A) ::= query(Q).               { COMMAND(A, STATEMENT_INSERT, .write = {.query = Q}); }
insert_query(A) ::= overriding(O) query(Q). { COMMAND(A, STATEMENT_INSERT, .write = {.query = Q, .overriding = O}); }

%type overriding {AstOverriding}
overriding(A) ::= OVERRIDING USER VALUE.   { A = AST_OVERRIDING_USER; }
overriding(A) ::= OVERRIDING SYSTEM VALUE. { A = AST_OVERRIDING_SYSTEM; }

%type overwritten_opt {List}
overwritten_opt(A) ::= .                                       { A = NONE; }
overwritten_opt(A) ::= PARTITION LPAREN overwritten(L) RPAREN. { A = L; }

%type overwritten {List}
overwritten(A) ::= overwritten_key(K).                      { FIRST_ITEM(A, K); }
overwritten(A) ::= overwritten(A) COMMA overwritten_key(K). { PUSH(A, K); }

%type overwritten_key {AstPartitionValue *}
overwritten_key(A) ::= partition_value(A).
overwritten_key(A) ::= name(N). { MAKE(A, AstPartitionValue, N.text, NULL, N.position); }

%type on_conflict_opt {AstOnConflict *}
on_conflict_opt(A) ::= .                                                         { A = NULL; }
on_conflict_opt(A) ::= on_conflict(A) DO NOTHING.
on_conflict_opt(A) ::= on_conflict(A) DO UPDATE SET assignments(L) where_opt(W). { A->assignments = L; A->where = W; }

%type on_conflict {AstOnConflict *}
on_conflict(A) ::= ON(K) CONFLICT. { MAKE(A, AstOnConflict, .position = K.position); }
on_conflict(A) ::= ON(K) CONFLICT LPAREN index_keys(L) RPAREN where_opt(W). {
    MAKE(A, AstOnConflict, .keys = L, .key_where = W, .position = K.position);
}
on_conflict(A) ::= ON(K) CONFLICT ON CONSTRAINT name(N). {
    MAKE(A, AstOnConflict, .constraint = N.text, .position = K.position);
}

// Assignments

%type assignments {List}
assignments(A) ::= assignment(S).                      { FIRST_ITEM(A, S); }
assignments(A) ::= assignments(A) COMMA assignment(S). { PUSH(A, S); }

%type assignment {AstAssignment *}
assignment(A) ::= assign_target(T) EQUALS expr(X). { MAKE(A, AstAssignment, .value = X); PUSH(A->targets, T); }
assignment(A) ::= LPAREN assign_targets(L) RPAREN EQUALS expr(X). { MAKE(A, AstAssignment, L, true, X); }

%type assign_targets {List}
assign_targets(A) ::= assign_target(T).                         { FIRST_ITEM(A, T); }
assign_targets(A) ::= assign_targets(A) COMMA assign_target(T). { PUSH(A, T); }

%type assign_target {AstAssignTarget *}
assign_target(A) ::= assign_path(X). { NEED(A = build_assign_target(p, X)); }

assign_path(A) ::= assign_field(A).
assign_path(A) ::= assign_field(X) subscripts(L). { NEED(A = build_subscripts(p, X, L)); }

assign_field(A) ::= name(N).                     { NEED(A = build_column(p, N)); }
assign_field(A) ::= assign_path(X) DOT label(N). { NEED(A = build_field(p, X, N)); }

// MERGE

%type merge_clauses {List}
merge_clauses(A) ::= merge_clause(C).                  { FIRST_ITEM(A, C); }
merge_clauses(A) ::= merge_clauses(A) merge_clause(C). { PUSH(A, C); }

%type merge_clause {AstMergeClause *}
merge_clause(A) ::= when_matched(A) DO NOTHING.
merge_clause(A) ::= when_matched(A) DELETE.                    { A->action = AST_MERGE_DELETE; }
merge_clause(A) ::= when_matched(A) UPDATE SET assignments(L). { A->action = AST_MERGE_UPDATE; A->assignments = L; }
merge_clause(A) ::= when_not_matched(A) DO NOTHING.
merge_clause(A) ::= when_not_matched(A) INSERT DEFAULT VALUES. { A->action = AST_MERGE_INSERT; }
merge_clause(A) ::= when_not_matched(A) INSERT merge_columns(C) overriding_opt(O) VALUES LPAREN exprs(L) RPAREN. {
    A->action = AST_MERGE_INSERT;
    A->columns = C;
    A->overriding = O;
    A->values = L;
}

%type when_matched {AstMergeClause *}
when_matched(A) ::= WHEN(K) MATCHED and_opt(X) THEN. { MAKE(A, AstMergeClause, true, X, .position = K.position); }

%type when_not_matched {AstMergeClause *}
when_not_matched(A) ::= WHEN(K) NOT MATCHED and_opt(X) THEN. {
    MAKE(A, AstMergeClause, false, X, .position = K.position);
}

and_opt(A) ::= .            { A = NULL; }
and_opt(A) ::= AND expr(X). { A = X; }

%type merge_columns {List}
merge_columns(A) ::= .                                { A = NONE; }
merge_columns(A) ::= LPAREN assign_targets(L) RPAREN. { A = L; }

%type overriding_opt {AstOverriding}
overriding_opt(A) ::= . { A = AST_OVERRIDING_NONE; }
overriding_opt(A) ::= overriding(A).

// TRUNCATE

command(A) ::= TRUNCATE table_opt tables(L) restart_identity(R) cascade(C). {
    COMMAND(A, STATEMENT_TRUNCATE, .drop = {.relations = L, .restart_identity = R, .cascade = C});
}

%type restart_identity {bool}
restart_identity(A) ::= .                  { A = false; }
restart_identity(A) ::= CONTINUE IDENTITY. { A = false; }
restart_identity(A) ::= RESTART IDENTITY.  { A = true; }

// COPY

command(A) ::= COPY copy_subject(S) copy_is_from(F) program(P) copy_file(N) copy_options(O) where_opt(W). {
    A = S;
    A->copy.is_from = F;
    A->copy.is_program = P;
    A->copy.file = N;
    A->copy.where = W;
    NEED(build_copy(p, &A->copy, O));
}

%type copy_subject {AstStatement *}
copy_subject(A) ::= relation(R) bracketed_names_opt(L). { COMMAND(A, STATEMENT_COPY, .copy = {R, L}); }
copy_subject(A) ::= BINARY(K) relation(R) bracketed_names_opt(L). {
    COMMAND(A, STATEMENT_COPY, .copy = {R, L});
    PUSH(A->copy.options, build_option(p, K, "format", K.text));
}
copy_subject(A) ::= relation(R) LPAREN strings(L) RPAREN. {
    COMMAND(A, STATEMENT_COPY);
    NEED(A->copy.function = build_call(p, (Name){R->name, R->position}, L, (AstCall){0}));
}
copy_subject(A) ::= copied_statement(S) RPAREN. { COMMAND(A, STATEMENT_COPY, .copy = {.query = S}); }

%type copied_statement {AstStatement *}
copied_statement(A) ::= LPAREN(K) preparable(S). { NEED(A = build_spanned(p, K, S)); }

%type strings {List}
strings(A) ::= STRING(S).                  { FIRST_ITEM(A, build_string(p, S)); }
strings(A) ::= strings(A) COMMA STRING(S). { PUSH(A, build_string(p, S)); }

%type copy_is_from {bool}
copy_is_from(A) ::= FROM. { A = true; }
copy_is_from(A) ::= TO.   { A = false; }

%type program {bool}
program(A) ::= .        { A = false; }
program(A) ::= PROGRAM. { A = true; }

%type copy_file {const char *}
copy_file(A) ::= STRING(S).    { A = S.text; }
copy_file(A) ::= STDIN|STDOUT. { A = NULL; }

%type copy_options {List}
copy_options(A) ::= delimiters_opt(A) with_word_opt options(L). { NEED(list_extend(p->arena, &A, L, p->error)); }
copy_options(A) ::= delimiters_opt(A) with_word_opt old_copy_options(L). {
    NEED(list_extend(p->arena, &A, L, p->error));
}

%type delimiters_opt {List}
delimiters_opt(A) ::= .                              { A = NONE; }
delimiters_opt(A) ::= DELIMITERS(K) STRING(S).       { FIRST_ITEM(A, build_option(p, K, "delimiter", S.text)); }
delimiters_opt(A) ::= USING DELIMITERS(K) STRING(S). { FIRST_ITEM(A, build_option(p, K, "delimiter", S.text)); }

%type old_copy_options {List}
old_copy_options(A) ::= .                                       { A = NONE; }
old_copy_options(A) ::= old_copy_options(A) old_copy_option(O). { PUSH(A, O); }

%type old_copy_option {AstOption *}
old_copy_option(A) ::= BINARY|CSV(K).              { NEED(A = build_option(p, K, "format", K.text)); }
old_copy_option(A) ::= FREEZE|HEADER(K).           { NEED(A = build_option(p, K, K.text, NULL)); }
old_copy_option(A) ::= ENCODING(K) STRING(S).      { NEED(A = build_option(p, K, K.text, S.text)); }
old_copy_option(A) ::= FORCE(K) QUOTE STAR.        { NEED(A = build_option(p, K, "force_quote", "*")); }
old_copy_option(A) ::= FORCE(K) QUOTE names(L).    { MAKE(A, AstOption, "force_quote", NULL, L, K.position); }
old_copy_option(A) ::= FORCE(K) NULL names(L).     { MAKE(A, AstOption, "force_null", NULL, L, K.position); }
old_copy_option(A) ::= FORCE(K) NOT NULL names(L). { MAKE(A, AstOption, "force_not_null", NULL, L, K.position); }
old_copy_option(A) ::= DELIMITER|NULL|QUOTE|ESCAPE(K) as_opt STRING(S). {
    NEED(A = build_option(p, K, K.text, S.text));
}
