// grammar/definitions.y: statements that make, change and drop sources, tables, views, indexes and users.

command(A) ::= ATTACH database_opt STRING(U) AS name(N) with_options_opt(O). {
    COMMAND(A, STATEMENT_ATTACH, .attach = {N.text, U.text, O});
}
command(A) ::= DETACH name(N).           { COMMAND(A, STATEMENT_DETACH, .attach = {N.text}); }
command(A) ::= DETACH IF EXISTS name(N). { COMMAND(A, STATEMENT_DETACH, .attach = {N.text, .if_exists = true}); }
command(A) ::= ALTER SOURCE name(N) SET options(O). { COMMAND(A, STATEMENT_ALTER_SOURCE, .attach = {N.text, NULL, O}); }
command(A) ::= ALTER SOURCE name(N) RESET options(O). {
    COMMAND(A, STATEMENT_ALTER_SOURCE, .attach = {N.text, NULL, O, .resets = true});
}

database_opt ::= .
database_opt ::= DATABASE.

// Tables

command(A) ::= create_table_as(A).
command(A) ::= table_with_elements(A) RPAREN partitioned_by_opt(P) table_options(O) on_commit(C) location_opt(L). {
    A->create_table.partition_columns = P;
    A->create_table.options = O;
    A->create_table.on_commit = C;
    A->create_table.location = L;
}

%type create_table_as {AstStatement *}
create_table_as(A) ::= new_table(A) bracketed_names_opt(N) table_options(O) on_commit(C) AS query(Q) no_data(D). {
    A->kind = STATEMENT_CREATE_TABLE_AS;
    A->create_table.column_names = N;
    A->create_table.options = O;
    A->create_table.on_commit = C;
    A->create_table.query = Q;
    A->create_table.with_no_data = D;
}

%type new_table {AstStatement *}
new_table(A) ::= CREATE lifetime_opt(L) TABLE relation(R). { NEED(A = build_new_table(p, R, L)); }
new_table(A) ::= CREATE lifetime_opt(L) TABLE IF NOT EXISTS relation(R). {
    NEED(A = build_new_table(p, R, L));
    A->create_table.if_not_exists = true;
}

%type lifetime_opt {Lifetime}
lifetime_opt(A) ::= . { A = LIFETIME_PERMANENT; }
lifetime_opt(A) ::= lifetime(A).

%type lifetime {Lifetime}
lifetime(A) ::= temporary. { A = LIFETIME_TEMPORARY; }
lifetime(A) ::= UNLOGGED.  { A = LIFETIME_UNLOGGED; }

temporary ::= TEMP.
temporary ::= TEMPORARY.
temporary ::= LOCAL TEMP|TEMPORARY.
temporary ::= GLOBAL TEMP|TEMPORARY.

%type table_with_elements {AstStatement *}
table_with_elements(A) ::= new_table(A) LPAREN.
table_with_elements(A) ::= table_elements(A).

%type table_elements {AstStatement *}
table_elements(A) ::= new_table(A) LPAREN table_element(E).     { NEED(build_add_element(p, &A->create_table, E)); }
table_elements(A) ::= table_elements(A) COMMA table_element(E). { NEED(build_add_element(p, &A->create_table, E)); }

%type table_element {TableElement}
table_element(A) ::= column_definition(C). { A = (TableElement){.column = C}; }
table_element(A) ::= table_constraint(C).  { A = (TableElement){.constraint = C}; }
table_element ::= LIKE(K).                 { REFUSE(K, "CREATE TABLE (LIKE ...)"); }

%type partitioned_by_opt {List}
partitioned_by_opt(A) ::= .                              { A = NONE; }
partitioned_by_opt(A) ::= PARTITIONED BY definitions(L). { A = L; }
partitioned_by_opt ::= INHERITS(K).                      { REFUSE(K, "table inheritance"); }
partitioned_by_opt ::= PARTITION(K) BY. {
    NEED(parser_refuse(p, K.position, "PARTITION BY") || error_hint(p->error, "Use PARTITIONED BY (column type)."));
}

%type table_options {List}
table_options(A) ::= with_options_opt(A).
table_options(A) ::= WITHOUT OIDS. { A = NONE; }

%type on_commit {AstOnCommit}
on_commit(A) ::= .                        { A = AST_ON_COMMIT_UNSAID; }
on_commit(A) ::= ON COMMIT PRESERVE ROWS. { A = AST_ON_COMMIT_PRESERVE_ROWS; }
on_commit(A) ::= ON COMMIT DELETE ROWS.   { A = AST_ON_COMMIT_DELETE_ROWS; }
on_commit(A) ::= ON COMMIT DROP.          { A = AST_ON_COMMIT_DROP; }

%type location_opt {const char *}
location_opt(A) ::= .                   { A = NULL; }
location_opt(A) ::= LOCATION STRING(S). { A = S.text; }
location_opt ::= TABLESPACE(K).         { REFUSE(K, "TABLESPACE"); }

%type no_data {bool}
no_data(A) ::= .             { A = false; }
no_data(A) ::= WITH DATA.    { A = false; }
no_data(A) ::= WITH NO DATA. { A = true; }

command(A) ::= CACHE TABLE relation(R). { COMMAND(A, STATEMENT_CACHE_TABLE, .create_table = {R}); }
command(A) ::= CACHE TABLE relation(R) AS query(Q). {
    COMMAND(A, STATEMENT_CACHE_TABLE, .create_table = {R, .query = Q});
}

// Columns and constraints

%type column_definition {AstColumnDefinition *}
column_definition(A) ::= name(N) type(T). { MAKE(A, AstColumnDefinition, N.text, T, .position = N.position); }
column_definition(A) ::= column_definition(A) COLLATE dotted_name(N). { A->collation = N.parts; }
column_definition(A) ::= column_definition(A) constraint_name(N) column_constraint(C). {
    C->name = N.text;
    C->position = N.position;
    PUSH(A->constraints, C);
}
column_definition(A) ::= column_definition(A) column_constraint(C). { PUSH(A->constraints, C); }
column_definition(A) ::= column_definition(A) timing(T).            { NEED(build_column_timing(p, A, T)); }

%type constraint_name {Token}
constraint_name(A) ::= CONSTRAINT(A) name(N). { A.text = N.text; }

%type column_constraint {AstConstraint *}
column_constraint(A) ::= NULL(K).     { NEED(A = build_constraint(p, AST_CONSTRAINT_NULL, K)); }
column_constraint(A) ::= NOT(K) NULL. { NEED(A = build_constraint(p, AST_CONSTRAINT_NOT_NULL, K)); }
column_constraint(A) ::= primary_key(A).
column_constraint(A) ::= unique(A).
column_constraint(A) ::= check(A).
column_constraint(A) ::= references(A).
column_constraint(A) ::= DEFAULT(K) restricted_expr(X). {
    MAKE(A, AstConstraint, AST_CONSTRAINT_DEFAULT, .expr = X, .position = K.position);
    NEED(A->expr_text = parser_text_after(p, K));
}
column_constraint(A) ::= GENERATED(K) ALWAYS AS bracketed_text(X) STORED. {
    MAKE(A, AstConstraint, AST_CONSTRAINT_GENERATED, NULL, X.expr, X.text, .position = K.position);
}
column_constraint(A) ::= GENERATED(K) ALWAYS AS identity. {
    MAKE(A, AstConstraint, AST_CONSTRAINT_IDENTITY, .always = true, .position = K.position);
}
column_constraint(A) ::= GENERATED(K) BY DEFAULT AS identity. {
    NEED(A = build_constraint(p, AST_CONSTRAINT_IDENTITY, K));
}

identity ::= IDENTITY.
identity ::= IDENTITY LPAREN(K). { REFUSE(K, "an identity column with sequence options"); }

%type table_constraint {AstConstraint *}
table_constraint(A) ::= unnamed_constraint(A).
table_constraint(A) ::= constraint_name(N) unnamed_constraint(C). { A = C; A->name = N.text; A->position = N.position; }
table_constraint(A) ::= table_constraint(A) timing(T).            { NEED(build_timing(p, A, T)); }

%type unnamed_constraint {AstConstraint *}
unnamed_constraint(A) ::= check(A).
unnamed_constraint(A) ::= primary_key(A) LPAREN names(L) RPAREN. { A->columns = L; }
unnamed_constraint(A) ::= unique(A) LPAREN names(L) RPAREN.      { A->columns = L; }
unnamed_constraint(A) ::= FOREIGN(K) KEY LPAREN names(L) RPAREN references(C). {
    A = C;
    A->columns = L;
    A->position = K.position;
}
unnamed_constraint ::= EXCLUDE(K) USING|LPAREN. { REFUSE(K, "an exclusion constraint"); }

%type primary_key {AstConstraint *}
primary_key(A) ::= PRIMARY(K) KEY. { NEED(A = build_constraint(p, AST_CONSTRAINT_PRIMARY_KEY, K)); }

%type unique {AstConstraint *}
unique(A) ::= UNIQUE(K) nulls_not_distinct(N). {
    MAKE(A, AstConstraint, AST_CONSTRAINT_UNIQUE, .nulls_not_distinct = N, .position = K.position);
}

%type nulls_not_distinct {bool}
nulls_not_distinct(A) ::= .                   { A = false; }
nulls_not_distinct(A) ::= NULLS DISTINCT.     { A = false; }
nulls_not_distinct(A) ::= NULLS NOT DISTINCT. { A = true; }

%type check {AstConstraint *}
check(A) ::= CHECK(K) bracketed_text(X). {
    MAKE(A, AstConstraint, AST_CONSTRAINT_CHECK, NULL, X.expr, X.text, .position = K.position);
}

// An expression's text is taken before the closing bracket is read.
%type bracketed_text {WrittenExpr}
bracketed_text(A) ::= open_text(A) RPAREN.

%type open_text {WrittenExpr}
open_text(A) ::= LPAREN(K) expr(X). { A.expr = X; NEED(A.text = parser_text_after(p, K)); }

%type references {AstConstraint *}
references(A) ::= REFERENCES(K) relation(R) bracketed_names_opt(L) match_full(M). {
    NEED(A = build_constraint(p, AST_CONSTRAINT_FOREIGN_KEY, K));
    A->references = R;
    A->referenced_columns = L;
    A->match_full = M;
}
references(A) ::= references(A) ON UPDATE key_action(X). { A->on_update = X; }
references(A) ::= references(A) ON DELETE key_action(X). { A->on_delete = X; }

%type match_full {bool}
match_full(A) ::= .              { A = false; }
match_full(A) ::= MATCH SIMPLE.  { A = false; }
match_full(A) ::= MATCH FULL.    { A = true; }
match_full ::= MATCH(K) PARTIAL. { REFUSE(K, "MATCH PARTIAL"); }

%type key_action {AstKeyAction}
key_action(A) ::= NO ACTION.   { A = AST_KEY_NO_ACTION; }
key_action(A) ::= RESTRICT.    { A = AST_KEY_RESTRICT; }
key_action(A) ::= CASCADE.     { A = AST_KEY_CASCADE; }
key_action(A) ::= SET NULL.    { A = AST_KEY_SET_NULL; }
key_action(A) ::= SET DEFAULT. { A = AST_KEY_SET_DEFAULT; }

%type timing {Timing}
timing(A) ::= DEFERRABLE(K).          { A = (Timing){K.position, .deferrable = true}; }
timing(A) ::= NOT(K) DEFERRABLE.      { A = (Timing){K.position}; }
timing(A) ::= INITIALLY(K) IMMEDIATE. { A = (Timing){K.position}; }
timing(A) ::= INITIALLY(K) DEFERRED.  { A = (Timing){K.position, .deferrable = true, .deferred = true}; }

// Partitions

command(A) ::= altered_table(R) RECOVER PARTITIONS. { COMMAND(A, STATEMENT_RECOVER_PARTITIONS, .partition = {R}); }
command(A) ::= add_partition(A) TABLE relation(R).  { A->partition.member = R; }
command(A) ::= add_partition(A) LOCATION STRING(S). { A->partition.location = S.text; }
command(A) ::= altered_table(R) DROP partition(L).  { COMMAND(A, STATEMENT_DROP_PARTITION, .partition = {R, L}); }
command(A) ::= altered_table(R) DROP IF EXISTS partition(L). {
    COMMAND(A, STATEMENT_DROP_PARTITION, .partition = {R, L, .if_exists = true});
}
command ::= altered_table other_alteration(K). { REFUSE(K, "this form of ALTER TABLE"); }
command ::= ALTER TABLE IF(K) EXISTS.          { REFUSE(K, "ALTER TABLE IF EXISTS"); }

%type other_alteration {Token}
other_alteration(A) ::= ADD(A) altered_part.
other_alteration(A) ::= DROP(A) altered_part.
other_alteration(A) ::= ALTER|RENAME|SET|RESET|OWNER|ENABLE|DISABLE|VALIDATE|ATTACH|DETACH(A).
other_alteration(A) ::= CLUSTER|INHERIT|REPLICA|FORCE|NO|NOT|OF(A).

altered_part ::= name.
altered_part ::= COLUMN|CONSTRAINT|PRIMARY|UNIQUE|FOREIGN|CHECK.

%type altered_table {AstRelation *}
altered_table(A) ::= ALTER TABLE table(R). { A = R; }

%type add_partition {AstStatement *}
add_partition(A) ::= altered_table(R) ADD partition(L). { COMMAND(A, STATEMENT_ADD_PARTITION, .partition = {R, L}); }
add_partition(A) ::= altered_table(R) ADD IF NOT EXISTS partition(L). {
    COMMAND(A, STATEMENT_ADD_PARTITION, .partition = {R, L, .if_not_exists = true});
}

%type partition {List}
partition(A) ::= PARTITION LPAREN partition_values(L) RPAREN. { A = L; }

%type partition_values {List}
partition_values(A) ::= partition_value(V).                           { FIRST_ITEM(A, V); }
partition_values(A) ::= partition_values(A) COMMA partition_value(V). { PUSH(A, V); }

%type partition_value {AstPartitionValue *}
partition_value(A) ::= name(N) EQUALS expr(X). { MAKE(A, AstPartitionValue, N.text, X, N.position); }

// Views

command(A) ::= view(A).
command ::= view WITH(K) CHECK|LOCAL|CASCADED. { REFUSE(K, "WITH CHECK OPTION"); }

%type view {AstStatement *}
view(A) ::= new_view(A) bracketed_names_opt(N) with_options_opt(O) AS(K) query(Q). {
    A->create_view.column_names = N;
    A->create_view.options = O;
    A->create_view.query = Q;
    NEED(A->create_view.query_text = parser_text_after(p, K));
}

%type new_view {AstStatement *}
new_view(A) ::= CREATE lifetime_opt(L) VIEW relation(R).            { NEED(A = build_new_view(p, R, L, false)); }
new_view(A) ::= CREATE OR REPLACE lifetime_opt(L) VIEW relation(R). { NEED(A = build_new_view(p, R, L, true)); }

// Indexes

command(A) ::= index(A).
command(A) ::= index(A) WHERE expr(X). { A->create_index.where = X; }

%type index {AstStatement *}
index(A) ::= named_index(A) ON table(R) index_method(M) LPAREN index_keys(L) RPAREN include_opt(I)
             nulls_not_distinct(N) with_options_opt(O). {
    A->create_index.table = R;
    A->create_index.method = M;
    A->create_index.keys = L;
    A->create_index.include = I;
    A->create_index.nulls_not_distinct = N;
    A->create_index.options = O;
}

%type named_index {AstStatement *}
named_index(A) ::= new_index(A).
named_index(A) ::= new_index(A) name(N). { A->create_index.name = N.text; }
named_index(A) ::= new_index(A) IF NOT EXISTS name(N). {
    A->create_index.name = N.text;
    A->create_index.if_not_exists = true;
}

%type new_index {AstStatement *}
new_index(A) ::= CREATE INDEX concurrently(C). {
    COMMAND(A, STATEMENT_CREATE_INDEX, .create_index = {.concurrently = C});
}
new_index(A) ::= CREATE UNIQUE INDEX concurrently(C). {
    COMMAND(A, STATEMENT_CREATE_INDEX, .create_index = {.unique = true, .concurrently = C});
}

%type concurrently {bool}
concurrently(A) ::= .             { A = false; }
concurrently(A) ::= CONCURRENTLY. { A = true; }

%type index_method {const char *}
index_method(A) ::= .              { A = NULL; }
index_method(A) ::= USING name(N). { A = N.text; }

%type include_opt {List}
include_opt(A) ::= .                               { A = NONE; }
include_opt(A) ::= INCLUDE LPAREN names(L) RPAREN. { A = L; }

%type index_keys {List}
index_keys(A) ::= index_key(K).                     { FIRST_ITEM(A, K); }
index_keys(A) ::= index_keys(A) COMMA index_key(K). { PUSH(A, K); }

%type index_key {AstIndexKey *}
index_key(A) ::= indexed(X) collation_opt(C) operator_class_opt(O) descending(D) nulls_order(N). {
    const char *column = X.expr->kind == AST_COLUMN && X.expr->name.count == 1 ? X.expr->name.items[0] : NULL;
    MAKE(A, AstIndexKey, column, X.expr, X.text, C, O, D, N, ast_expr_start(X.expr));
}

%type indexed {WrittenExpr}
indexed(A) ::= bracketed_text(A).
indexed(A) ::= windowless_call(X). { A.expr = X; NEED(A.text = parser_text_from(p, X->position)); }
indexed(A) ::= name(N). { NEED((A.expr = build_column(p, N)) && (A.text = parser_text_from(p, N.position))); }

%type operator_class_opt {List}
operator_class_opt(A) ::= .               { A = NONE; }
operator_class_opt(A) ::= dotted_name(N). { A = N.parts; }

// Dropping

command(A) ::= DROP TABLE dropped(S) cascade(C). { A = S; A->drop.cascade = C; }
command(A) ::= DROP VIEW dropped(S) cascade(C).  { A = S; A->kind = STATEMENT_DROP_VIEW; A->drop.cascade = C; }
command(A) ::= UNCACHE TABLE dropped(S).         { A = S; A->kind = STATEMENT_UNCACHE_TABLE; }
command(A) ::= DROP INDEX concurrently(N) dropped(S) on_table_opt(R) cascade(C). {
    A = S;
    A->kind = STATEMENT_DROP_INDEX;
    A->drop.concurrently = N;
    A->drop.table = R;
    A->drop.cascade = C;
}

%type dropped {AstStatement *}
dropped(A) ::= relations(L).           { COMMAND(A, STATEMENT_DROP_TABLE, .drop = {L}); }
dropped(A) ::= IF EXISTS relations(L). { COMMAND(A, STATEMENT_DROP_TABLE, .drop = {L, .if_exists = true}); }

%type on_table_opt {AstRelation *}
on_table_opt(A) ::= .               { A = NULL; }
on_table_opt(A) ::= ON relation(R). { A = R; }

%type cascade {bool}
cascade(A) ::= .         { A = false; }
cascade(A) ::= RESTRICT. { A = false; }
cascade(A) ::= CASCADE.  { A = true; }

// Users

command(A) ::= CREATE USER|ROLE nonreserved_word(N) with_word_opt user_options(O). {
    COMMAND(A, STATEMENT_CREATE_USER, .user = {.options = O});
    PUSH(A->user.names, N.text);
}
command(A) ::= ALTER USER|ROLE altered_user(L) with_word_opt user_options(O). {
    COMMAND(A, STATEMENT_ALTER_USER, .user = {L, .options = O});
}
command ::= ALTER USER|ROLE altered_user RENAME|SET|RESET|IN(K). { REFUSE(K, "this form of ALTER USER"); }
command(A) ::= DROP USER|ROLE users(L).                          { COMMAND(A, STATEMENT_DROP_USER, .user = {L}); }
command(A) ::= DROP USER|ROLE IF EXISTS users(L).                { COMMAND(A, STATEMENT_DROP_USER, .user = {L, true}); }

%type altered_user {List}
altered_user(A) ::= nonreserved_word(N).                    { FIRST_ITEM(A, N.text); }
altered_user(A) ::= CURRENT_USER|CURRENT_ROLE|SESSION_USER. { A = NONE; }

%type users {List}
users(A) ::= nonreserved_word(N).                { FIRST_ITEM(A, N.text); }
users(A) ::= users(A) COMMA nonreserved_word(N). { PUSH(A, N.text); }

%type user_options {List}
user_options(A) ::= .                               { A = NONE; }
user_options(A) ::= user_options(A) user_option(O). { PUSH(A, O); }

%type user_option {AstOption *}
user_option(A) ::= IDENTIFIER|INHERIT(K).                { NEED(A = build_option(p, K, K.text, NULL)); }
user_option(A) ::= PASSWORD(K) NULL.                     { NEED(A = build_option(p, K, K.text, NULL)); }
user_option(A) ::= PASSWORD(K) STRING(S).                { NEED(A = build_option(p, K, K.text, S.text)); }
user_option(A) ::= ENCRYPTED PASSWORD(K) STRING(S).      { NEED(A = build_option(p, K, K.text, S.text)); }
user_option(A) ::= VALID(K) UNTIL STRING(S).             { NEED(A = build_option(p, K, "valid until", S.text)); }
user_option(A) ::= CONNECTION(K) LIMIT signed_number(N). { NEED(A = build_option(p, K, "connection limit", N.text)); }

command(A) ::= GRANT granted(S) TO users(L).             { A = S; A->grant.users = L; }
command(A) ::= REVOKE granted(S) FROM users(L) cascade.  { A = S; A->kind = STATEMENT_REVOKE; A->grant.users = L; }
command ::= GRANT granted TO users WITH(K) GRANT OPTION. { REFUSE(K, "WITH GRANT OPTION"); }
command ::= GRANT(K) privilege_list TO.                  { REFUSE(K, "membership in a role"); }
command ::= REVOKE(K) privilege_list FROM.               { REFUSE(K, "membership in a role"); }

%type granted {AstStatement *}
granted(A) ::= privileges(P) ON SOURCE names(L).    { COMMAND(A, STATEMENT_GRANT, .grant = {P, .sources = L}); }
granted(A) ::= privileges(P) ON relations(L).       { COMMAND(A, STATEMENT_GRANT, .grant = {P, .relations = L}); }
granted(A) ::= privileges(P) ON TABLE relations(L). { COMMAND(A, STATEMENT_GRANT, .grant = {P, .relations = L}); }
granted ::= privileges ON ALL(K).                   { REFUSE(K, "a privilege on all objects in a schema"); }
granted ::= privileges ON SCHEMA(K) name.           { REFUSE(K, "a privilege on a schema"); }
granted ::= privileges ON DATABASE(K) name.         { REFUSE(K, "a privilege on a database"); }

%type privileges {List}
privileges(A) ::= ALL.            { A = NONE; }
privileges(A) ::= ALL PRIVILEGES. { A = NONE; }
privileges(A) ::= privilege_list(A).

%type privilege_list {List}
privilege_list(A) ::= privilege(W).                         { FIRST_ITEM(A, W.text); }
privilege_list(A) ::= privilege_list(A) COMMA privilege(W). { PUSH(A, W.text); }

%type privilege {Token}
privilege(A) ::= name(A).
privilege(A) ::= SELECT|CREATE|REFERENCES(A).
privilege ::= privilege LPAREN(K). { REFUSE(K, "a privilege on columns"); }
