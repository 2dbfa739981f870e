// grammar/calls.y: function calls, SQL's special syntaxes for some of them, and windows.

call(A) ::= special_call(A).
call(A) ::= plain_call(A) within_group_opt(G) filter_opt(F) over_opt(W). {
    NEED(build_within_group(p, A, G));
    A->call->filter = F;
    A->call->over = W;
}

// As in FROM and in an index's key.
windowless_call(A) ::= plain_call(A).
windowless_call(A) ::= special_call(A).

plain_call(A) ::= function_name(N) LPAREN RPAREN.      { NEED(A = build_call(p, N, NONE, (AstCall){0})); }
plain_call(A) ::= function_name(N) LPAREN STAR RPAREN. { NEED(A = build_call(p, N, NONE, (AstCall){.star = true})); }
plain_call(A) ::= function_name(N) LPAREN arguments(L) order_by_opt(O) RPAREN. {
    NEED(A = build_call(p, N, L, (AstCall){.order_by = O}));
}
plain_call(A) ::= function_name(N) LPAREN distinct(D) arguments(L) order_by_opt(O) RPAREN. {
    NEED(A = build_call(p, N, L, (AstCall){.distinct = D, .order_by = O}));
}
plain_call(A) ::= function_name(N) LPAREN variadic_arguments(L) order_by_opt(O) RPAREN. {
    NEED(A = build_call(p, N, L, (AstCall){.variadic = true, .order_by = O}));
}

%type distinct {bool}
distinct(A) ::= ALL.      { A = false; }
distinct(A) ::= DISTINCT. { A = true; }

%type arguments {List}
arguments(A) ::= argument(X).                    { FIRST_ITEM(A, X); }
arguments(A) ::= arguments(A) COMMA argument(X). { PUSH(A, X); }

%type arguments_opt {List}
arguments_opt(A) ::= . { A = NONE; }
arguments_opt(A) ::= arguments(A).

%type variadic_arguments {List}
variadic_arguments(A) ::= VARIADIC argument(X).                    { FIRST_ITEM(A, X); }
variadic_arguments(A) ::= arguments(A) COMMA VARIADIC argument(X). { PUSH(A, X); }

argument(A) ::= expr(A).
argument(A) ::= type_or_function_word(N) ARROW expr(X). {
    NEED(A = build_expr(p, AST_NAMED_ARGUMENT, N.position, ARGS(X)));
    A->text = N.text;
}

%type within_group_opt {Clause}
within_group_opt(A) ::= .                                          { A = (Clause){0}; }
within_group_opt(A) ::= WITHIN(K) GROUP LPAREN order_by(O) RPAREN. { A = (Clause){O, K.position}; }

filter_opt(A) ::= .                                   { A = NULL; }
filter_opt(A) ::= FILTER LPAREN WHERE expr(X) RPAREN. { A = X; }

// Special syntaxes

%token_class extract_field IDENTIFIER|STRING|YEAR|MONTH|DAY|HOUR|MINUTE|SECOND.

special_call(A) ::= CAST(K) LPAREN expr(X) AS type(T) RPAREN. { NEED(A = build_cast(p, K.position, X, T)); }
special_call(A) ::= COALESCE(K) LPAREN exprs(L) RPAREN.       { NEED(A = build_expr(p, AST_COALESCE, K.position, L)); }
special_call(A) ::= GREATEST(K) LPAREN exprs(L) RPAREN.       { NEED(A = build_expr(p, AST_GREATEST, K.position, L)); }
special_call(A) ::= LEAST(K) LPAREN exprs(L) RPAREN.          { NEED(A = build_expr(p, AST_LEAST, K.position, L)); }
special_call(A) ::= NULLIF(K) LPAREN expr(X) COMMA expr(Y) RPAREN. {
    NEED(A = build_expr(p, AST_NULLIF, K.position, ARGS(X, Y)));
}
special_call(A) ::= COLLATION(K) FOR LPAREN expr(X) RPAREN. {
    NEED(A = build_system_call(p, K, "pg_collation_for", ARGS(X)));
}
special_call(A) ::= EXTRACT(K) LPAREN extract_field(F) FROM expr(X) RPAREN. {
    NEED(A = build_system_call(p, K, K.text, ARGS(build_string(p, F), X)));
}
special_call(A) ::= POSITION(K) LPAREN restricted_expr(X) IN restricted_expr(Y) RPAREN. {
    NEED(A = build_system_call(p, K, K.text, ARGS(Y, X)));
}
special_call(A) ::= NORMALIZE(K) LPAREN expr(X) RPAREN. { NEED(A = build_system_call(p, K, K.text, ARGS(X))); }
special_call(A) ::= NORMALIZE(K) LPAREN expr(X) COMMA normal_form(F) RPAREN. {
    NEED(A = build_system_call(p, K, K.text, ARGS(X, F)));
}
special_call(A) ::= TRIM(K) LPAREN trim_function(F) trim_arguments(L) RPAREN. {
    NEED(A = build_system_call(p, K, F, L));
}
special_call(A) ::= OVERLAY(K) LPAREN overlay_arguments(L) RPAREN.     { NEED(A = build_system_call(p, K, K.text, L)); }
special_call(A) ::= OVERLAY(K) LPAREN arguments_opt(L) RPAREN.         { NEED(A = build_keyword_call(p, K, L)); }
special_call(A) ::= SUBSTRING(K) LPAREN substring_arguments(L) RPAREN. { NEED(A = build_system_call(p, K, K.text, L)); }
special_call(A) ::= SUBSTRING(K) LPAREN arguments_opt(L) RPAREN.       { NEED(A = build_keyword_call(p, K, L)); }
special_call ::= TREAT(K) LPAREN.                                      { REFUSE(K, "TREAT"); }
special_call ::= xml_function(K) LPAREN.                               { REFUSE(K, "XML"); }

%type xml_function {Token}
xml_function(A) ::= XMLCONCAT(A).
xml_function(A) ::= XMLELEMENT(A).
xml_function(A) ::= XMLEXISTS(A).
xml_function(A) ::= XMLFOREST(A).
xml_function(A) ::= XMLPARSE(A).
xml_function(A) ::= XMLPI(A).
xml_function(A) ::= XMLROOT(A).
xml_function(A) ::= XMLSERIALIZE(A).
xml_function(A) ::= XMLTABLE(A).

normal_form(A) ::= NFC(K).  { K.text = "NFC"; NEED(A = build_string(p, K)); }
normal_form(A) ::= NFD(K).  { K.text = "NFD"; NEED(A = build_string(p, K)); }
normal_form(A) ::= NFKC(K). { K.text = "NFKC"; NEED(A = build_string(p, K)); }
normal_form(A) ::= NFKD(K). { K.text = "NFKD"; NEED(A = build_string(p, K)); }

%type trim_function {const char *}
trim_function(A) ::= .         { A = "btrim"; }
trim_function(A) ::= BOTH.     { A = "btrim"; }
trim_function(A) ::= LEADING.  { A = "ltrim"; }
trim_function(A) ::= TRAILING. { A = "rtrim"; }

%type trim_arguments {List}
trim_arguments(A) ::= exprs(A).
trim_arguments(A) ::= FROM exprs(L).         { A = L; }
trim_arguments(A) ::= expr(X) FROM exprs(L). { A = L; PUSH(A, X); }

%type overlay_arguments {List}
overlay_arguments(A) ::= expr(X) PLACING expr(Y) FROM expr(S). { NEED(build_list(p, ARGS(X, Y, S), &A)); }
overlay_arguments(A) ::= expr(X) PLACING expr(Y) FROM expr(S) FOR expr(N). {
    NEED(build_list(p, ARGS(X, Y, S, N), &A));
}

%type substring_arguments {List}
substring_arguments(A) ::= expr(X) FROM expr(S).                   { NEED(build_list(p, ARGS(X, S), &A)); }
substring_arguments(A) ::= expr(X) FROM expr(S) FOR expr(N).       { NEED(build_list(p, ARGS(X, S, N), &A)); }
substring_arguments(A) ::= expr(X) FOR expr(N) FROM expr(S).       { NEED(build_list(p, ARGS(X, S, N), &A)); }
substring_arguments(A) ::= expr(X) SIMILAR expr(Y) ESCAPE expr(E). { NEED(build_list(p, ARGS(X, Y, E), &A)); }

// The cast keeps an untyped count from being taken for an escape character.
substring_arguments(A) ::= expr(X) FOR(K) expr(N). {
    AstExpr *count = build_cast(p, K.position, N, build_type(p, K, "int4", NONE));
    NEED(build_list(p, ARGS(X, build_integer(p, K.position, 1), count), &A));
}

special_call(A) ::= CURRENT_DATE(K).                                      { NEED(A = build_sql_value(p, K, NONE)); }
special_call(A) ::= CURRENT_TIME|LOCALTIME(K) precision_opt(M).           { NEED(A = build_sql_value(p, K, M)); }
special_call(A) ::= CURRENT_TIMESTAMP|LOCALTIMESTAMP(K) precision_opt(M). { NEED(A = build_sql_value(p, K, M)); }
special_call(A) ::= CURRENT_ROLE|CURRENT_USER|SESSION_USER|USER(K).       { NEED(A = build_sql_value(p, K, NONE)); }
special_call(A) ::= CURRENT_CATALOG(K).                                   { NEED(A = build_sql_value(p, K, NONE)); }
special_call(A) ::= CURRENT_SCHEMA(K).                                    { NEED(A = build_sql_value(p, K, NONE)); }

// Windows

%type over_opt {AstWindow *}
over_opt(A) ::= .               { A = NULL; }
over_opt(A) ::= OVER window(W). { A = W; }
over_opt(A) ::= OVER name(N).   { MAKE(A, AstWindow, .base = N.text, .is_reference = true, .position = N.position); }

%type window {AstWindow *}
window(A) ::= LPAREN(K) base_window(B) partition_by_opt(P) order_by_opt(O) frame_opt(F) RPAREN. {
    MAKE(A, AstWindow, .base = B, .partition_by = P, .order_by = O, .frame = F, .position = K.position);
}

// PARTITION, RANGE, ROWS and GROUPS start their clauses here, rather than name a window.
%type base_window {const char *}
base_window(A) ::= . [OTHER_OPERATOR] { A = NULL; }
base_window(A) ::= name(N).           { A = N.text; }

%type partition_by_opt {List}
partition_by_opt(A) ::= .                      { A = NONE; }
partition_by_opt(A) ::= PARTITION BY exprs(L). { A = L; }

%type frame_opt {AstFrame *}
frame_opt(A) ::= . { A = NULL; }
frame_opt(A) ::= frame_mode(M) frame_extent(F) exclusion(E). {
    A = F;
    A->mode = M;
    A->exclusion = E;
}

%type frame_mode {AstFrameMode}
frame_mode(A) ::= RANGE.  { A = AST_FRAME_RANGE; }
frame_mode(A) ::= ROWS.   { A = AST_FRAME_ROWS; }
frame_mode(A) ::= GROUPS. { A = AST_FRAME_GROUPS; }

%type frame_extent {AstFrame *}
frame_extent(A) ::= bound(S).                      { NEED(A = build_frame(p, S, NULL)); }
frame_extent(A) ::= BETWEEN bound(S) AND bound(E). { NEED(A = build_frame(p, S, &E)); }

%type bound {AstBound}
bound(A) ::= UNBOUNDED(K) PRECEDING. { A = (AstBound){AST_UNBOUNDED_PRECEDING, NULL, K.position}; }
bound(A) ::= expr(X) PRECEDING.      { A = (AstBound){AST_OFFSET_PRECEDING, X, ast_expr_start(X)}; }
bound(A) ::= CURRENT(K) ROW.         { A = (AstBound){AST_CURRENT_ROW, NULL, K.position}; }
bound(A) ::= expr(X) FOLLOWING.      { A = (AstBound){AST_OFFSET_FOLLOWING, X, ast_expr_start(X)}; }
bound(A) ::= UNBOUNDED(K) FOLLOWING. { A = (AstBound){AST_UNBOUNDED_FOLLOWING, NULL, K.position}; }

%type exclusion {AstExclusion}
exclusion(A) ::= .                    { A = AST_EXCLUDE_NO_OTHERS; }
exclusion(A) ::= EXCLUDE NO OTHERS.   { A = AST_EXCLUDE_NO_OTHERS; }
exclusion(A) ::= EXCLUDE CURRENT ROW. { A = AST_EXCLUDE_CURRENT_ROW; }
exclusion(A) ::= EXCLUDE GROUP.       { A = AST_EXCLUDE_GROUP; }
exclusion(A) ::= EXCLUDE TIES.        { A = AST_EXCLUDE_TIES; }
