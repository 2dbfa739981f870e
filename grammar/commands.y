// grammar/commands.y: the whole input, and the statements about a connection's own state.

// The driver sends a first token that says what the input is to be.
input ::= statements.
input ::= START_QUERY query(Q).             { p->result.query = Q; }
input ::= START_EXPR expr(X).               { p->result.expr = X; }
input ::= START_TYPE type(T).               { p->result.type = T; }
input ::= START_TYPED_NAMES typed_names(L). { p->result.list = L; }

statements ::= before_statement.
statements ::= before_statement(K) command(S). { NEED(build_add_statement(p, K, S)); }

%type before_statement {Token}
before_statement(A) ::= START_STATEMENTS(A).
before_statement(A) ::= statements SEMICOLON(K). { A = K; }

%type command {AstStatement *}
command(A) ::= preparable(A).
command(A) ::= declare(A).
command(A) ::= execute(A).

%type preparable {AstStatement *}
preparable(A) ::= query(Q). { NEED(A = build_query_statement(p, Q)); }
preparable(A) ::= write(A).

// EXPLAIN

command(A) ::= EXPLAIN(K) explainable(S).                                  { NEED(A = build_explain(p, NONE, K, S)); }
command(A) ::= EXPLAIN LPAREN explain_options(L) RPAREN(K) explainable(S). { NEED(A = build_explain(p, L, K, S)); }
command(A) ::= EXPLAIN explain_flag(K) explainable(S). {
    NEED(A = build_explain(p, ARGS(build_option(p, K, K.text, NULL)), K, S));
}
command(A) ::= EXPLAIN analyze(N) VERBOSE(K) explainable(S). {
    NEED(A = build_explain(p, ARGS(build_option(p, N, N.text, NULL), build_option(p, K, K.text, NULL)), K, S));
}

%type explainable {AstStatement *}
explainable(A) ::= preparable(A).
explainable(A) ::= create_table_as(A).
explainable(A) ::= declare(A).
explainable(A) ::= execute(A).

%type analyze {Token}
analyze(A) ::= ANALYZE|ANALYSE(A). { A.text = "analyze"; }

%type explain_flag {Token}
explain_flag(A) ::= analyze(A).
explain_flag(A) ::= VERBOSE(A).

%type explain_options {List}
explain_options(A) ::= explain_option(O).                          { FIRST_ITEM(A, O); }
explain_options(A) ::= explain_options(A) COMMA explain_option(O). { PUSH(A, O); }

%type explain_option {AstOption *}
explain_option(A) ::= explain_word(N).                  { NEED(A = build_option(p, N, N.text, NULL)); }
explain_option(A) ::= explain_word(N) setting_word(V).  { NEED(A = build_option(p, N, N.text, V.text)); }
explain_option(A) ::= explain_word(N) signed_number(V). { NEED(A = build_option(p, N, N.text, V.text)); }

%type explain_word {Token}
explain_word(A) ::= nonreserved_word(A).
explain_word(A) ::= analyze(A).

// Settings

command(A) ::= SET setting(S).                 { A = S; }
command(A) ::= SET SESSION setting(S).         { A = S; }
command(A) ::= SET LOCAL setting(S).           { A = S; if (A->kind == STATEMENT_SET) A->set.local = true; }
command ::= SET CONSTRAINTS(K) ALL|IDENTIFIER. { REFUSE(K, "SET CONSTRAINTS"); }

%type setting {AstStatement *}
setting(A) ::= setting_name(N) TO|EQUALS setting_values(L). { NEED(A = build_set(p, N, L)); }
setting(A) ::= setting_name(N) TO|EQUALS DEFAULT.           { NEED(A = build_set(p, N, NONE)); }
setting(A) ::= TIME ZONE zone(X).                           { NEED(A = build_set(p, "timezone", ARGS(X))); }
setting(A) ::= TIME ZONE DEFAULT|LOCAL.                     { NEED(A = build_set(p, "timezone", NONE)); }
setting(A) ::= SCHEMA STRING(S).              { NEED(A = build_set(p, "search_path", ARGS(build_string(p, S)))); }
setting(A) ::= NAMES STRING(S).               { NEED(A = build_set(p, "client_encoding", ARGS(build_string(p, S)))); }
setting(A) ::= NAMES.                         { NEED(A = build_set(p, "client_encoding", NONE)); }
setting(A) ::= NAMES DEFAULT.                 { NEED(A = build_set(p, "client_encoding", NONE)); }
setting(A) ::= ROLE word_or_string(S).        { NEED(A = build_set(p, "role", ARGS(build_string(p, S)))); }
setting(A) ::= SESSION AUTHORIZATION DEFAULT. { NEED(A = build_set(p, "session_authorization", NONE)); }
setting(A) ::= SESSION AUTHORIZATION word_or_string(S). {
    NEED(A = build_set(p, "session_authorization", ARGS(build_string(p, S))));
}
setting(A) ::= TRANSACTION modes(M). { COMMAND(A, STATEMENT_SET_TRANSACTION, .transaction = M); }
setting(A) ::= SESSION CHARACTERISTICS AS TRANSACTION modes(M). {
    COMMAND(A, STATEMENT_SET_CHARACTERISTICS, .transaction = M);
}
setting ::= TRANSACTION SNAPSHOT(K) STRING. { REFUSE(K, "SET TRANSACTION SNAPSHOT"); }

%type setting_name {const char *}
setting_name(A) ::= name(N).                     { A = N.text; }
setting_name(A) ::= setting_name(A) DOT name(N). { NEED(A = build_joined(p, A, '.', N.text)); }

%type setting_values {List}
setting_values(A) ::= setting_value(X).                         { FIRST_ITEM(A, X); }
setting_values(A) ::= setting_values(A) COMMA setting_value(X). { PUSH(A, X); }

setting_value(A) ::= setting_word(W).  { NEED(A = build_string(p, W)); }
setting_value(A) ::= signed_number(N). { NEED(A = build_number(p, N)); }

zone(A) ::= STRING|IDENTIFIER(W). { NEED(A = build_string(p, W)); }
zone(A) ::= signed_number(N).     { NEED(A = build_number(p, N)); }
zone(A) ::= interval_literal(A).

command(A) ::= RESET setting_or_all(N). { COMMAND(A, STATEMENT_RESET, .set = {N}); }
command(A) ::= SHOW setting_or_all(N).  { NEED(A = build_show(p, N)); }

%type setting_or_all {const char *}
setting_or_all(A) ::= setting_name(A).
setting_or_all(A) ::= ALL.                         { A = NULL; }
setting_or_all(A) ::= TIME ZONE.                   { A = "timezone"; }
setting_or_all(A) ::= TRANSACTION ISOLATION LEVEL. { A = "transaction_isolation"; }
setting_or_all(A) ::= SESSION AUTHORIZATION.       { A = "session_authorization"; }

// The catalog. Without FROM, SHOW TABLES and its kin read as settings, and build_show tells them apart.

command(A) ::= SHOW TABLES FROM|IN relation(R).     { COMMAND(A, STATEMENT_SHOW_TABLES, .relation = R); }
command(A) ::= SHOW COLUMNS FROM|IN relation(R).    { COMMAND(A, STATEMENT_SHOW_COLUMNS, .relation = R); }
command(A) ::= DESCRIBE table_opt relation(R).      { COMMAND(A, STATEMENT_SHOW_COLUMNS, .relation = R); }
command(A) ::= SHOW INDEXES FROM|IN|ON relation(R). { COMMAND(A, STATEMENT_SHOW_INDEXES, .relation = R); }
command(A) ::= SHOW INDEX FROM|IN|ON relation(R).   { COMMAND(A, STATEMENT_SHOW_INDEXES, .relation = R); }
command(A) ::= SHOW PARTITIONS relation(R) where_opt(W). {
    COMMAND(A, STATEMENT_SHOW_PARTITIONS, .partition = {R, .where = W});
}
command(A) ::= REFRESH.                    { COMMAND(A, STATEMENT_REFRESH); }
command(A) ::= REFRESH relation(R).        { COMMAND(A, STATEMENT_REFRESH, .relation = R); }
command(A) ::= REFRESH TABLE relation(R).  { COMMAND(A, STATEMENT_REFRESH, .relation = R); }
command(A) ::= REFRESH SOURCE relation(R). { COMMAND(A, STATEMENT_REFRESH, .relation = R); }
command(A) ::= LOAD STRING(S).             { COMMAND(A, STATEMENT_LOAD, .load = {S.text}); }
command(A) ::= UNLOAD STRING(S) cascade(C). { COMMAND(A, STATEMENT_UNLOAD, .load = {S.text, C}); }

// Transactions

command(A) ::= BEGIN work_opt modes_opt(M).       { COMMAND(A, STATEMENT_BEGIN, .transaction = M); }
command(A) ::= START TRANSACTION modes_opt(M).    { M.is_start = true; COMMAND(A, STATEMENT_BEGIN, .transaction = M); }
command(A) ::= COMMIT|END work_opt chain(C).      { COMMAND(A, STATEMENT_COMMIT, .transaction = {.chain = C}); }
command(A) ::= ROLLBACK work_opt chain(C).        { COMMAND(A, STATEMENT_ROLLBACK, .transaction = {.chain = C}); }
command(A) ::= ABORT work_opt chain(C).           { COMMAND(A, STATEMENT_ROLLBACK, .transaction = {.chain = C}); }
command(A) ::= SAVEPOINT name(N).                 { COMMAND(A, STATEMENT_SAVEPOINT, .name = N.text); }
command(A) ::= RELEASE savepoint(N).              { COMMAND(A, STATEMENT_RELEASE, .name = N.text); }
command(A) ::= ROLLBACK work_opt TO savepoint(N). { COMMAND(A, STATEMENT_ROLLBACK_TO, .name = N.text); }

work_opt ::= .
work_opt ::= WORK|TRANSACTION.

%type savepoint {Token}
savepoint(A) ::= name(A).
savepoint(A) ::= SAVEPOINT name(N). { A = N; }

%type chain {bool}
chain(A) ::= .             { A = false; }
chain(A) ::= AND NO CHAIN. { A = false; }
chain(A) ::= AND CHAIN.    { A = true; }

%type modes_opt {AstTransaction}
modes_opt(A) ::= . { A = (AstTransaction){0}; }
modes_opt(A) ::= modes(A).

%type modes {AstTransaction}
modes(A) ::= before_mode(A) ISOLATION LEVEL isolation(I). { A.isolation = I; }
modes(A) ::= before_mode(A) READ ONLY.                    { A.read_only = AST_ON; }
modes(A) ::= before_mode(A) READ WRITE.                   { A.read_only = AST_OFF; }
modes(A) ::= before_mode(A) DEFERRABLE.                   { A.deferrable = AST_ON; }
modes(A) ::= before_mode(A) NOT DEFERRABLE.               { A.deferrable = AST_OFF; }

%type before_mode {AstTransaction}
before_mode(A) ::= . { A = (AstTransaction){0}; }
before_mode(A) ::= modes(A).
before_mode(A) ::= modes(A) COMMA.

%type isolation {AstIsolation}
isolation(A) ::= READ UNCOMMITTED. { A = AST_READ_UNCOMMITTED; }
isolation(A) ::= READ COMMITTED.   { A = AST_READ_COMMITTED; }
isolation(A) ::= REPEATABLE READ.  { A = AST_REPEATABLE_READ; }
isolation(A) ::= SERIALIZABLE.     { A = AST_SERIALIZABLE; }

// Cursors

%type declare {AstStatement *}
declare(A) ::= new_cursor(A) CURSOR hold(H) FOR(K) query(Q). {
    A->declare.with_hold = H;
    A->declare.query = Q;
    NEED(A->declare.query_text = parser_text_after(p, K));
}

%type new_cursor {AstStatement *}
new_cursor(A) ::= DECLARE name(N).         { COMMAND(A, STATEMENT_DECLARE, .declare = {N.text}); }
new_cursor(A) ::= new_cursor(A) BINARY.    { A->declare.binary = true; }
new_cursor(A) ::= new_cursor(A) SCROLL.    { NEED(build_scroll(p, &A->declare, AST_ON)); }
new_cursor(A) ::= new_cursor(A) NO SCROLL. { NEED(build_scroll(p, &A->declare, AST_OFF)); }
new_cursor(A) ::= new_cursor(A) INSENSITIVE|ASENSITIVE.

%type hold {bool}
hold(A) ::= .             { A = false; }
hold(A) ::= WITHOUT HOLD. { A = false; }
hold(A) ::= WITH HOLD.    { A = true; }

command(A) ::= FETCH fetch(F).       { COMMAND(A, STATEMENT_FETCH, .fetch = F); }
command(A) ::= MOVE fetch(F).        { COMMAND(A, STATEMENT_MOVE, .fetch = F); }
command(A) ::= CLOSE name_or_all(N). { COMMAND(A, STATEMENT_CLOSE, .name = N); }

%type fetch {AstFetch}
fetch(A) ::= cursor(N).                   { A = (AstFetch){N, AST_FORWARD, 1}; }
fetch(A) ::= NEXT cursor(N).              { A = (AstFetch){N, AST_FORWARD, 1}; }
fetch(A) ::= FORWARD cursor(N).           { A = (AstFetch){N, AST_FORWARD, 1}; }
fetch(A) ::= PRIOR cursor(N).             { A = (AstFetch){N, AST_BACKWARD, 1}; }
fetch(A) ::= BACKWARD cursor(N).          { A = (AstFetch){N, AST_BACKWARD, 1}; }
fetch(A) ::= FIRST cursor(N).             { A = (AstFetch){N, AST_ABSOLUTE, 1}; }
fetch(A) ::= LAST cursor(N).              { A = (AstFetch){N, AST_ABSOLUTE, -1}; }
fetch(A) ::= ABSOLUTE step(C) cursor(N).  { A = (AstFetch){N, AST_ABSOLUTE, C}; }
fetch(A) ::= RELATIVE step(C) cursor(N).  { A = (AstFetch){N, AST_RELATIVE, C}; }
fetch(A) ::= steps(C) cursor(N).          { A = (AstFetch){N, AST_FORWARD, C}; }
fetch(A) ::= FORWARD steps(C) cursor(N).  { A = (AstFetch){N, AST_FORWARD, C}; }
fetch(A) ::= BACKWARD steps(C) cursor(N). { A = (AstFetch){N, AST_BACKWARD, C}; }

%type cursor {const char *}
cursor(A) ::= name(N).         { A = N.text; }
cursor(A) ::= FROM|IN name(N). { A = N.text; }

%type step {int64_t}
step(A) ::= SMALL_INTEGER(N).       { A = N.integer; }
step(A) ::= PLUS SMALL_INTEGER(N).  { A = N.integer; }
step(A) ::= MINUS SMALL_INTEGER(N). { A = -N.integer; }

%type steps {int64_t}
steps(A) ::= step(A).
steps(A) ::= ALL. { A = AST_FETCH_ALL; }

%type name_or_all {const char *}
name_or_all(A) ::= name(N). { A = N.text; }
name_or_all(A) ::= ALL.     { A = NULL; }

// Prepared statements, and forgetting

command(A) ::= PREPARE name(N) parameter_types(T) AS(K) preparable(S). {
    NEED(build_spanned(p, K, S));
    COMMAND(A, STATEMENT_PREPARE, .prepare = {N.text, T, S});
}

%type parameter_types {List}
parameter_types(A) ::= .                       { A = NONE; }
parameter_types(A) ::= LPAREN types(L) RPAREN. { A = L; }

%type execute {AstStatement *}
execute(A) ::= EXECUTE name(N).                        { COMMAND(A, STATEMENT_EXECUTE, .execute = {N.text}); }
execute(A) ::= EXECUTE name(N) LPAREN exprs(L) RPAREN. { COMMAND(A, STATEMENT_EXECUTE, .execute = {N.text, L}); }

command(A) ::= DEALLOCATE name_or_all(N).         { COMMAND(A, STATEMENT_DEALLOCATE, .name = N); }
command(A) ::= DEALLOCATE PREPARE name_or_all(N). { COMMAND(A, STATEMENT_DEALLOCATE, .name = N); }
command(A) ::= UNLISTEN name(N).                  { COMMAND(A, STATEMENT_UNLISTEN, .name = N.text); }
command(A) ::= UNLISTEN STAR.                     { COMMAND(A, STATEMENT_UNLISTEN); }
command(A) ::= DISCARD discarded(D).              { COMMAND(A, STATEMENT_DISCARD, .discard = D); }

%type discarded {AstDiscard}
discarded(A) ::= ALL.            { A = AST_DISCARD_ALL; }
discarded(A) ::= PLANS.          { A = AST_DISCARD_PLANS; }
discarded(A) ::= SEQUENCES.      { A = AST_DISCARD_SEQUENCES; }
discarded(A) ::= TEMP|TEMPORARY. { A = AST_DISCARD_TEMP; }
