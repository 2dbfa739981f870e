// grammar/queries.y: SELECT, VALUES, set operations, WITH and FROM.

// Brackets are kept apart from what they hold, so that ((SELECT 1)) need not be a query or an expression too early.
%type query {AstQuery *}
query(A) ::= bare_query(A).
query(A) ::= bracketed_query(A). [SIGN]

%type bracketed_query {AstQuery *}
bracketed_query(A) ::= LPAREN(K) bare_query(Q) RPAREN.      { A = Q; A->position = K.position; }
bracketed_query(A) ::= LPAREN(K) bracketed_query(Q) RPAREN. { A = Q; A->position = K.position; }

%type bare_query {AstQuery *}
bare_query(A) ::= query_core(A).
bare_query(A) ::= query_operand(A) query_tail(T). { NEED(build_add_tail(p, A, T)); }
bare_query(A) ::= with(W) query_operand(Q).       { A = Q; NEED(build_add_with(p, A, W)); }
bare_query(A) ::= with(W) query_operand(Q) query_tail(T). {
    A = Q;
    NEED(build_add_tail(p, A, T) && build_add_with(p, A, W));
}

%type query_operand {AstQuery *}
query_operand(A) ::= query_core(A).
query_operand(A) ::= bracketed_query(A).

%type query_core {AstQuery *}
query_core(A) ::= select_head(A) into_opt(I) from_opt(F) where_opt(W) group_by_opt(G) having_opt(H) windows_opt(N). {
    A->select.from = F;
    A->select.where = W;
    A->select.group_by = G.items;
    A->select.group_distinct = G.distinct;
    A->select.having = H;
    A->select.windows = N;
    NEED(build_select_into(p, A, I));
}
query_core(A) ::= values(A).
query_core(A) ::= TABLE(K) table(R). { NEED(A = build_table_query(p, K, R)); }
query_core(A) ::= query_operand(L) UNION set_all(D) query_operand(R). {
    MAKE(A, AstQuery, AST_QUERY_UNION, L->position, .set = {L, R, D});
}
query_core(A) ::= query_operand(L) INTERSECT set_all(D) query_operand(R). {
    MAKE(A, AstQuery, AST_QUERY_INTERSECT, L->position, .set = {L, R, D});
}
query_core(A) ::= query_operand(L) EXCEPT set_all(D) query_operand(R). {
    MAKE(A, AstQuery, AST_QUERY_EXCEPT, L->position, .set = {L, R, D});
}

%type set_all {bool}
set_all(A) ::= .            { A = false; }
set_all(A) ::= distinct(D). { A = !D; }

%type values {AstQuery *}
values(A) ::= VALUES(K) values_row(R). { MAKE(A, AstQuery, AST_QUERY_VALUES, K.position); FIRST_ITEM(A->rows, R); }
values(A) ::= values(A) COMMA values_row(R). { PUSH(A->rows, R); }

values_row(A) ::= LPAREN(K) exprs(L) RPAREN. { NEED(A = build_row(p, K, L)); }

// SELECT's clauses

%type select_head {AstQuery *}
select_head(A) ::= SELECT(K) all_opt targets_opt(T). {
    MAKE(A, AstQuery, AST_QUERY_SELECT, K.position, .select = {.targets = T});
}
select_head(A) ::= SELECT(K) DISTINCT distinct_on_opt(D) targets(T). {
    MAKE(A, AstQuery, AST_QUERY_SELECT, K.position, .select = {.distinct = true, .distinct_on = D, .targets = T});
}

all_opt ::= .
all_opt ::= ALL.

%type distinct_on_opt {List}
distinct_on_opt(A) ::= .                          { A = NONE; }
distinct_on_opt(A) ::= ON LPAREN exprs(L) RPAREN. { A = L; }

%type targets_opt {List}
targets_opt(A) ::= . { A = NONE; }
targets_opt(A) ::= targets(A).

%type targets {List}
targets(A) ::= target(T).                  { FIRST_ITEM(A, T); }
targets(A) ::= targets(A) COMMA target(T). { PUSH(A, T); }

%type target {AstTarget *}
target(A) ::= expr(X).               { MAKE(A, AstTarget, X, NULL, ast_expr_start(X)); }
target(A) ::= expr(X) AS label(N).   { MAKE(A, AstTarget, X, N.text, ast_expr_start(X)); }
target(A) ::= expr(X) bare_label(N). { MAKE(A, AstTarget, X, N.text, ast_expr_start(X)); }
target(A) ::= STAR(K).               { NEED(A = build_star_target(p, K)); }

%type into_opt {AstStatement *}
into_opt(A) ::= .                                   { A = NULL; }
into_opt(A) ::= INTO relation(R).                   { NEED(A = build_new_table(p, R, LIFETIME_PERMANENT)); }
into_opt(A) ::= INTO TABLE relation(R).             { NEED(A = build_new_table(p, R, LIFETIME_PERMANENT)); }
into_opt(A) ::= INTO lifetime(L) relation(R).       { NEED(A = build_new_table(p, R, L)); }
into_opt(A) ::= INTO lifetime(L) TABLE relation(R). { NEED(A = build_new_table(p, R, L)); }

where_opt(A) ::= .              { A = NULL; }
where_opt(A) ::= WHERE expr(X). { A = X; }

%type group_by_opt {GroupBy}
group_by_opt(A) ::= .                                   { A = (GroupBy){0}; }
group_by_opt(A) ::= GROUP BY group_keys(L).             { A = (GroupBy){L, false}; }
group_by_opt(A) ::= GROUP BY distinct(D) group_keys(L). { A = (GroupBy){L, D}; }

%type group_keys {List}
group_keys(A) ::= group_key(X).                     { FIRST_ITEM(A, X); }
group_keys(A) ::= group_keys(A) COMMA group_key(X). { PUSH(A, X); }

group_key(A) ::= expr(A).
group_key(A) ::= LPAREN(K) RPAREN.                 { NEED(A = build_expr(p, AST_EMPTY_GROUP, K.position, NONE)); }
group_key(A) ::= ROLLUP(K) LPAREN exprs(L) RPAREN. { NEED(A = build_expr(p, AST_ROLLUP, K.position, L)); }
group_key(A) ::= CUBE(K) LPAREN exprs(L) RPAREN.   { NEED(A = build_expr(p, AST_CUBE, K.position, L)); }
group_key(A) ::= GROUPING(K) SETS LPAREN group_keys(L) RPAREN. {
    NEED(A = build_expr(p, AST_GROUPING_SETS, K.position, L));
}

having_opt(A) ::= .               { A = NULL; }
having_opt(A) ::= HAVING expr(X). { A = X; }

%type windows_opt {List}
windows_opt(A) ::= .                  { A = NONE; }
windows_opt(A) ::= WINDOW windows(L). { A = L; }

%type windows {List}
windows(A) ::= name(N) AS window(W).                  { W->name = N.text; FIRST_ITEM(A, W); }
windows(A) ::= windows(A) COMMA name(N) AS window(W). { W->name = N.text; PUSH(A, W); }

// ORDER BY, limits and locks: at least one of them, in a query node that holds nothing else.

%type query_tail {AstQuery *}
query_tail(A) ::= order_by(O).                            { MAKE(A, AstQuery, .order_by = O); }
query_tail(A) ::= order_by_opt(O) limits(T) locks_opt(L). { A = T; A->order_by = O; A->locks = L; }
query_tail(A) ::= order_by_opt(O) locks(L).               { MAKE(A, AstQuery, .order_by = O, .locks = L); }
query_tail(A) ::= order_by_opt(O) locks(L) limits(T).     { A = T; A->order_by = O; A->locks = L; }

%type order_by_opt {List}
order_by_opt(A) ::= . { A = NONE; }
order_by_opt(A) ::= order_by(A).

%type order_by {List}
order_by(A) ::= ORDER BY sort_key(S).          { FIRST_ITEM(A, S); }
order_by(A) ::= order_by(A) COMMA sort_key(S). { PUSH(A, S); }

%type sort_key {AstSortKey *}
sort_key(A) ::= expr(X) descending(D) nulls_order(N).         { MAKE(A, AstSortKey, X, D, NONE, N, ast_expr_start(X)); }
sort_key(A) ::= expr(X) USING any_operator(O) nulls_order(N). { MAKE(A, AstSortKey, X, false, O.parts, N, O.position); }

%type descending {bool}
descending(A) ::= .     { A = false; }
descending(A) ::= ASC.  { A = false; }
descending(A) ::= DESC. { A = true; }

%type nulls_order {AstNullsOrder}
nulls_order(A) ::= .                  { A = AST_NULLS_DEFAULT; }
nulls_order(A) ::= NULLS_AHEAD FIRST. { A = AST_NULLS_FIRST; }
nulls_order(A) ::= NULLS_AHEAD LAST.  { A = AST_NULLS_LAST; }

%type limits {AstQuery *}
limits(A) ::= limit(A).
limits(A) ::= limit(A) offset(O). { A->offset = O; }
limits(A) ::= offset(O) limit(T). { A = T; A->offset = O; }
limits(A) ::= offset(O).          { MAKE(A, AstQuery, .offset = O); }

%type limit {AstQuery *}
limit(A) ::= LIMIT limit_count(X).                                { MAKE(A, AstQuery, .limit = X); }
limit(A) ::= FETCH FIRST|NEXT fetch_count(X) row_or_rows ties(T). { MAKE(A, AstQuery, .limit = X, .with_ties = T); }
limit(A) ::= FETCH(K) FIRST|NEXT row_or_rows ties(T). {
    MAKE(A, AstQuery, .with_ties = T);
    NEED(A->limit = build_integer(p, K.position, 1));
}
limit ::= LIMIT(K) limit_count COMMA expr. {
    NEED(parser_reject(p, K.position, "LIMIT #,# syntax is not supported") ||
         error_hint(p->error, "Use separate LIMIT and OFFSET clauses."));
}

limit_count(A) ::= expr(A).
limit_count(A) ::= ALL(K). { NEED(A = build_expr(p, AST_NULL, K.position, NONE)); }

offset(A) ::= OFFSET expr(X).                    { A = X; }
offset(A) ::= OFFSET fetch_count(X) row_or_rows. { A = X; }

fetch_count(A) ::= primary(A).
fetch_count(A) ::= additive(K) SMALL_INTEGER|NUMBER(N). { NEED(A = build_sign(p, K, build_number(p, N))); }

row_or_rows ::= ROW.
row_or_rows ::= ROWS.

%type ties {bool}
ties(A) ::= ONLY.      { A = false; }
ties(A) ::= WITH TIES. { A = true; }

%type locks_opt {List}
locks_opt(A) ::= . { A = NONE; }
locks_opt(A) ::= locks(A).

%type locks {List}
locks(A) ::= FOR READ ONLY. { A = NONE; }
locks(A) ::= lock_list(A).

%type lock_list {List}
lock_list(A) ::= lock(L).              { FIRST_ITEM(A, L); }
lock_list(A) ::= lock_list(A) lock(L). { PUSH(A, L); }

%type lock {AstLock *}
lock(A) ::= FOR(K) lock_strength(S) lock_wait(W).                 { MAKE(A, AstLock, S, W, NONE, K.position); }
lock(A) ::= FOR(K) lock_strength(S) OF relations(R) lock_wait(W). { MAKE(A, AstLock, S, W, R, K.position); }

%type lock_strength {AstLockStrength}
lock_strength(A) ::= UPDATE.        { A = AST_FOR_UPDATE; }
lock_strength(A) ::= NO KEY UPDATE. { A = AST_FOR_NO_KEY_UPDATE; }
lock_strength(A) ::= SHARE.         { A = AST_FOR_SHARE; }
lock_strength(A) ::= KEY SHARE.     { A = AST_FOR_KEY_SHARE; }

%type lock_wait {AstLockWait}
lock_wait(A) ::= .            { A = AST_LOCK_WAIT; }
lock_wait(A) ::= NOWAIT.      { A = AST_LOCK_NOWAIT; }
lock_wait(A) ::= SKIP LOCKED. { A = AST_LOCK_SKIP_LOCKED; }

// WITH

%type with {AstWith *}
with(A) ::= with_word(K) ctes(L).           { MAKE(A, AstWith, L, false, K.position); }
with(A) ::= with_word(K) RECURSIVE ctes(L). { MAKE(A, AstWith, L, true, K.position); }

%type ctes {List}
ctes(A) ::= cte(C).               { FIRST_ITEM(A, C); }
ctes(A) ::= ctes(A) COMMA cte(C). { PUSH(A, C); }

%type cte {AstCte *}
cte(A) ::= name(N) bracketed_names_opt(L) AS materialize(M) LPAREN query(Q) RPAREN search_opt(S) cycle_opt(C). {
    MAKE(A, AstCte, N.text, L, M, Q, NULL, S, C, N.position);
}
cte(A) ::= name(N) bracketed_names_opt(L) AS materialize(M) LPAREN(K) write(W) RPAREN. {
    W->position = K.next;
    MAKE(A, AstCte, N.text, L, M, .write = W, .position = N.position);
}

%type materialize {AstMaterialize}
materialize(A) ::= .                 { A = AST_MATERIALIZE_DEFAULT; }
materialize(A) ::= MATERIALIZED.     { A = AST_MATERIALIZE_ALWAYS; }
materialize(A) ::= NOT MATERIALIZED. { A = AST_MATERIALIZE_NEVER; }

%type search_opt {AstSearch *}
search_opt(A) ::= .                                                { A = NULL; }
search_opt(A) ::= SEARCH(K) DEPTH FIRST BY names(L) SET name(N).   { MAKE(A, AstSearch, false, L, N.text, K.position); }
search_opt(A) ::= SEARCH(K) BREADTH FIRST BY names(L) SET name(N). { MAKE(A, AstSearch, true, L, N.text, K.position); }

%type cycle_opt {AstCycle *}
cycle_opt(A) ::= . { A = NULL; }
cycle_opt(A) ::= CYCLE(K) names(L) SET name(M) TO constant(V) DEFAULT constant(D) USING name(P). {
    MAKE(A, AstCycle, L, M.text, P.text, V, D, K.position);
}
cycle_opt(A) ::= CYCLE(K) names(L) SET name(M) USING name(P). {
    MAKE(A, AstCycle, L, M.text, P.text, build_boolean(p, K, true), build_boolean(p, K, false), K.position);
    NEED(A->mark_value && A->mark_default);
}

// FROM

%type from_opt {List}
from_opt(A) ::= .                   { A = NONE; }
from_opt(A) ::= FROM from_items(L). { A = L; }

%type from_items {List}
from_items(A) ::= from_item(F).                     { FIRST_ITEM(A, F); }
from_items(A) ::= from_items(A) COMMA from_item(F). { PUSH(A, F); }

%type from_item {AstFrom *}
from_item(A) ::= table(R) alias_opt(N) sample_opt(S). {
    MAKE(A, AstFrom, AST_FROM_RELATION, R->position, N, .table = {R, S});
}
from_item(A) ::= derived_table(A).
from_item(A) ::= LATERAL derived_table(F).       { A = F; A->lateral = true; }
from_item(A) ::= join(A).
from_item(A) ::= LPAREN join(J) RPAREN alias(N). { A = J; A->alias = N; }

%type derived_table {AstFrom *}
derived_table(A) ::= bracketed_query(Q) alias_opt(N).     { NEED(A = build_from_subquery(p, Q, N)); }
derived_table(A) ::= function_table(A) alias_opt(N).      { A->alias = N; }
derived_table(A) ::= function_table(A) AS definitions(L). { A->function.definitions = L; }
derived_table(A) ::= function_table(A) alias_name(N) definitions(L). {
    A->alias.name = N.text;
    A->function.definitions = L;
}

%type function_table {AstFrom *}
function_table(A) ::= windowless_call(X) ordinality(O). {
    MAKE(A, AstFrom, AST_FROM_FUNCTION, X->position, .function = {.with_ordinality = O});
    PUSH(A->function.functions, NODE(p, AstFromFunction, X));
}
function_table(A) ::= ROWS(K) FROM LPAREN from_functions(L) RPAREN ordinality(O). {
    MAKE(A, AstFrom, AST_FROM_FUNCTION, K.position, .function = {L, true, O});
}

%type from_functions {List}
from_functions(A) ::= from_function(F).                         { FIRST_ITEM(A, F); }
from_functions(A) ::= from_functions(A) COMMA from_function(F). { PUSH(A, F); }

%type from_function {AstFromFunction *}
from_function(A) ::= windowless_call(X).                   { MAKE(A, AstFromFunction, X); }
from_function(A) ::= windowless_call(X) AS definitions(L). { MAKE(A, AstFromFunction, X, L); }

%type definitions {List}
definitions(A) ::= LPAREN typed_names(L) RPAREN. { A = L; }

%type ordinality {bool}
ordinality(A) ::= .                      { A = false; }
ordinality(A) ::= WITH_AHEAD ORDINALITY. { A = true; }

%type alias_opt {AstAlias}
alias_opt(A) ::= . { A = (AstAlias){0}; }
alias_opt(A) ::= alias(A).

%type alias {AstAlias}
alias(A) ::= alias_name(N) bracketed_names_opt(L). { A = (AstAlias){N.text, L}; }

%type alias_name {Token}
alias_name(A) ::= name(A).
alias_name(A) ::= AS name(N). { A = N; }

%type sample_opt {AstSample *}
sample_opt(A) ::= . { A = NULL; }
sample_opt(A) ::= TABLESAMPLE function_name(N) LPAREN exprs(L) RPAREN repeatable_opt(R). {
    MAKE(A, AstSample, N.parts, L, R, N.position);
}

repeatable_opt(A) ::= .                                 { A = NULL; }
repeatable_opt(A) ::= REPEATABLE LPAREN expr(X) RPAREN. { A = X; }

%type join {AstFrom *}
join(A) ::= LPAREN join(J) RPAREN.                { A = J; }
join(A) ::= from_item(L) CROSS JOIN from_item(R). { NEED(A = build_join(p, AST_JOIN_INNER, L, R)); }
join(A) ::= from_item(L) NATURAL join_kind(K) from_item(R). {
    NEED(A = build_join(p, K, L, R));
    A->join.natural = true;
}
join(A) ::= from_item(L) join_kind(K) from_item(R) ON expr(X). {
    NEED(A = build_join(p, K, L, R));
    A->join.on = X;
}
join(A) ::= from_item(L) join_kind(K) from_item(R) USING LPAREN names(C) RPAREN as_name_opt(N). {
    NEED(A = build_join(p, K, L, R));
    A->join.using_columns = C;
    A->join.using_alias = N;
}

%type join_kind {AstJoinKind}
join_kind(A) ::= JOIN.                 { A = AST_JOIN_INNER; }
join_kind(A) ::= INNER JOIN.           { A = AST_JOIN_INNER; }
join_kind(A) ::= LEFT outer_opt JOIN.  { A = AST_JOIN_LEFT; }
join_kind(A) ::= RIGHT outer_opt JOIN. { A = AST_JOIN_RIGHT; }
join_kind(A) ::= FULL outer_opt JOIN.  { A = AST_JOIN_FULL; }

outer_opt ::= .
outer_opt ::= OUTER.

%type as_name_opt {const char *}
as_name_opt(A) ::= .           { A = NULL; }
as_name_opt(A) ::= AS name(N). { A = N.text; }
