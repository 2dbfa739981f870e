// grammar/expressions.y: operators, predicates, constants and the other expressions that are not calls.

%token_class comparison LESS|GREATER|EQUALS|LESS_EQUALS|GREATER_EQUALS|NOT_EQUALS.
%token_class additive PLUS|MINUS.
%token_class multiplicative STAR|SLASH|PERCENT.

expr(A) ::= primary(A).
expr(A) ::= DEFAULT(K).                        { NEED(A = build_expr(p, AST_DEFAULT, K.position, NONE)); }
expr(A) ::= expr(X) DOUBLE_COLON(K) type(T).   { NEED(A = build_cast(p, K.position, X, T)); }
expr(A) ::= additive(K) expr(X). [SIGN]        { NEED(A = build_sign(p, K, X)); }
expr(A) ::= expr(X) CARET(K) expr(Y).          { NEED(A = build_infix(p, K, X, Y)); }
expr(A) ::= expr(X) multiplicative(K) expr(Y). { NEED(A = build_infix(p, K, X, Y)); }
expr(A) ::= expr(X) additive(K) expr(Y).       { NEED(A = build_infix(p, K, X, Y)); }
expr(A) ::= expr(X) comparison(K) expr(Y).     { NEED(A = build_infix(p, K, X, Y)); }
expr(A) ::= expr(X) other_operator(O) expr(Y). [OTHER_OPERATOR] {
    NEED(A = build_named(p, AST_OPERATOR, O, ARGS(X, Y)));
}
expr(A) ::= other_operator(O) expr(X). [OTHER_OPERATOR] { NEED(A = build_named(p, AST_OPERATOR, O, ARGS(X))); }

expr(A) ::= expr(X) COLLATE(K) dotted_name(N). {
    NEED(A = build_named(p, AST_COLLATE, (Name){N.parts, K.position}, ARGS(X)));
}
expr(A) ::= expr(X) AT(K) TIME ZONE expr(Z). { NEED(A = build_system_call(p, K, "timezone", ARGS(Z, X))); }

expr(A) ::= expr(X) AND(K) expr(Y).     { NEED(A = build_chain(p, AST_AND, K, X, Y)); }
expr(A) ::= expr(X) OR(K) expr(Y).      { NEED(A = build_chain(p, AST_OR, K, X, Y)); }
expr(A) ::= NOT(K) expr(X). [NOT]       { NEED(A = build_expr(p, AST_NOT, K.position, ARGS(X))); }
expr(A) ::= NOT_AHEAD(K) expr(X). [NOT] { NEED(A = build_expr(p, AST_NOT, K.position, ARGS(X))); }

// Predicates

expr(A) ::= expr(X) ISNULL(K).     { NEED(A = build_test(p, AST_IS_NULL, (Test){K, false}, ARGS(X))); }
expr(A) ::= expr(X) NOTNULL(K).    { NEED(A = build_test(p, AST_IS_NULL, (Test){K, true}, ARGS(X))); }
expr(A) ::= expr(X) is(T) NULL.    { NEED(A = build_test(p, AST_IS_NULL, T, ARGS(X))); }
expr(A) ::= expr(X) is(T) TRUE.    { NEED(A = build_test(p, AST_IS_TRUE, T, ARGS(X))); }
expr(A) ::= expr(X) is(T) FALSE.   { NEED(A = build_test(p, AST_IS_FALSE, T, ARGS(X))); }
expr(A) ::= expr(X) is(T) UNKNOWN. { NEED(A = build_test(p, AST_IS_UNKNOWN, T, ARGS(X))); }
expr ::= expr is DOCUMENT(K).      { REFUSE(K, "IS DOCUMENT"); }
expr(A) ::= expr(X) is(T) DISTINCT FROM expr(Y). [IS] { NEED(A = build_test(p, AST_IS_DISTINCT, T, ARGS(X, Y))); }
expr(A) ::= expr(X) is(T) NORMALIZED. {
    NEED(A = build_not_if(p, T, build_system_call(p, T.token, "is_normalized", ARGS(X))));
}
expr(A) ::= expr(X) is(T) normal_form(F) NORMALIZED. {
    NEED(A = build_not_if(p, T, build_system_call(p, T.token, "is_normalized", ARGS(X, F))));
}

%type is {Test}
is(A) ::= IS(K).     { A = (Test){K, false}; }
is(A) ::= IS(K) NOT. { A = (Test){K, true}; }

expr(A) ::= expr(X) between(T) symmetric(S) restricted_expr(L) AND expr(H). [BETWEEN] {
    NEED(A = build_test(p, AST_BETWEEN, T, ARGS(X, L, H)));
    A->symmetric = S;
}

%type between {Test}
between(A) ::= BETWEEN(K).           { A = (Test){K, false}; }
between(A) ::= NOT_AHEAD(K) BETWEEN. { A = (Test){K, true}; }

%type symmetric {bool}
symmetric(A) ::= .           { A = false; }
symmetric(A) ::= ASYMMETRIC. { A = false; }
symmetric(A) ::= SYMMETRIC.  { A = true; }

expr(A) ::= expr(X) in(T) LPAREN exprs(L) RPAREN. { NEED(A = build_in_list(p, T, X, L)); }
expr(A) ::= expr(X) in(T) bracketed_query(Q).     { NEED(A = build_in_query(p, T, X, Q)); }

%type in {Test}
in(A) ::= IN(K).           { A = (Test){K, false}; }
in(A) ::= NOT_AHEAD(K) IN. { A = (Test){K, true}; }

expr(A) ::= expr(X) like(K) expr(Y). [LIKE] { NEED(A = build_infix(p, K, X, Y)); }
expr(A) ::= expr(X) like(K) expr(Y) ESCAPE expr(E). [LIKE] {
    NEED(A = build_infix(p, K, X, build_system_call(p, K, "like_escape", ARGS(Y, E))));
}
expr(A) ::= expr(X) similar(K) expr(Y). [LIKE] {
    NEED(A = build_infix(p, K, X, build_system_call(p, K, "similar_to_escape", ARGS(Y))));
}
expr(A) ::= expr(X) similar(K) expr(Y) ESCAPE expr(E). [LIKE] {
    NEED(A = build_infix(p, K, X, build_system_call(p, K, "similar_to_escape", ARGS(Y, E))));
}

%type like {Token}
like(A) ::= LIKE(A).            { A.text = "~~"; }
like(A) ::= ILIKE(A).           { A.text = "~~*"; }
like(A) ::= NOT_AHEAD(A) LIKE.  { A.text = "!~~"; }
like(A) ::= NOT_AHEAD(A) ILIKE. { A.text = "!~~*"; }

%type similar {Token}
similar(A) ::= SIMILAR(A) TO.           { A.text = "~"; }
similar(A) ::= NOT_AHEAD(A) SIMILAR TO. { A.text = "!~"; }

expr(A) ::= row(X) OVERLAPS(K) row(Y). { NEED(A = build_overlaps(p, K, X, Y)); }
expr ::= UNIQUE(K) bracketed_query.    { REFUSE(K, "the UNIQUE predicate"); }

expr(A) ::= expr(X) quantified_operator(O) for_all(F) LPAREN expr(Y) RPAREN. {
    NEED(A = build_named(p, F ? AST_ALL_ARRAY : AST_ANY_ARRAY, O, ARGS(X, Y)));
}
expr(A) ::= expr(X) quantified_operator(O) for_all(F) bracketed_query(Q). {
    NEED(A = build_named(p, F ? AST_ALL_SUBQUERY : AST_ANY_SUBQUERY, O, ARGS(X)));
    A->query = Q;
}

%type for_all {bool}
for_all(A) ::= ANY|SOME. { A = false; }
for_all(A) ::= ALL.      { A = true; }

// Operators' names

%type standard_operator {Token}
standard_operator(A) ::= CARET(A).
standard_operator(A) ::= multiplicative(A).
standard_operator(A) ::= additive(A).
standard_operator(A) ::= comparison(A).

%type other_operator {Name}
other_operator(A) ::= OTHER_OPERATOR(K).                          { NEED(build_name(p, K, &A)); }
other_operator(A) ::= OPERATOR(K) LPAREN operator_path(L) RPAREN. { A = (Name){L, K.position}; }

%type operator_path {List}
operator_path(A) ::= operator_schema(A) OTHER_OPERATOR(K).    { PUSH(A, K.text); }
operator_path(A) ::= operator_schema(A) standard_operator(K). { PUSH(A, K.text); }

%type operator_schema {List}
operator_schema(A) ::= .                               { A = NONE; }
operator_schema(A) ::= operator_schema(A) name(N) DOT. { PUSH(A, N.text); }

%type any_operator {Name}
any_operator(A) ::= other_operator(A).
any_operator(A) ::= standard_operator(K). { NEED(build_name(p, K, &A)); }

%type quantified_operator {Name}
quantified_operator(A) ::= any_operator(A).
quantified_operator(A) ::= like(K). { NEED(build_name(p, K, &A)); }

// For places where AND, IN or NOT would be the start of what follows.

restricted_expr(A) ::= primary(A).
restricted_expr(A) ::= restricted_expr(X) DOUBLE_COLON(K) type(T).        { NEED(A = build_cast(p, K.position, X, T)); }
restricted_expr(A) ::= additive(K) restricted_expr(X). [SIGN]             { NEED(A = build_sign(p, K, X)); }
restricted_expr(A) ::= restricted_expr(X) CARET(K) restricted_expr(Y).    { NEED(A = build_infix(p, K, X, Y)); }
restricted_expr(A) ::= restricted_expr(X) additive(K) restricted_expr(Y). { NEED(A = build_infix(p, K, X, Y)); }
restricted_expr(A) ::= restricted_expr(X) comparison(K) restricted_expr(Y). { NEED(A = build_infix(p, K, X, Y)); }
restricted_expr(A) ::= restricted_expr(X) multiplicative(K) restricted_expr(Y). {
    NEED(A = build_infix(p, K, X, Y));
}
restricted_expr(A) ::= restricted_expr(X) other_operator(O) restricted_expr(Y). [OTHER_OPERATOR] {
    NEED(A = build_named(p, AST_OPERATOR, O, ARGS(X, Y)));
}
restricted_expr(A) ::= other_operator(O) restricted_expr(X). [OTHER_OPERATOR] {
    NEED(A = build_named(p, AST_OPERATOR, O, ARGS(X)));
}
restricted_expr(A) ::= restricted_expr(X) is(T) DISTINCT FROM restricted_expr(Y). [IS] {
    NEED(A = build_test(p, AST_IS_DISTINCT, T, ARGS(X, Y)));
}

%type exprs {List}
exprs(A) ::= expr(X).                { FIRST_ITEM(A, X); }
exprs(A) ::= exprs(A) COMMA expr(X). { PUSH(A, X); }

expr_opt(A) ::= . { A = NULL; }
expr_opt(A) ::= expr(A).

// Operands

primary(A) ::= constant(A).
primary(A) ::= call(A).
primary(A) ::= row(A).
primary(A) ::= column(A).
primary(A) ::= container(A).
primary(A) ::= subscripted(A).
primary(A) ::= dotted_name(N) DOT STAR.            { NEED(A = build_named(p, AST_STAR, N, NONE)); }
primary(A) ::= composite(X) DOT STAR.              { NEED(A = build_expr(p, AST_ALL_FIELDS, X->position, ARGS(X))); }
primary(A) ::= EXISTS(K) bracketed_query(Q).       { NEED(A = build_subquery(p, AST_EXISTS, K.position, Q)); }
primary(A) ::= ARRAY(K) bracketed_query(Q).        { NEED(A = build_subquery(p, AST_ARRAY_SUBQUERY, K.position, Q)); }
primary(A) ::= ARRAY(K) array(X).                  { A = X; A->position = K.position; }
primary(A) ::= GROUPING(K) LPAREN exprs(L) RPAREN. { NEED(A = build_expr(p, AST_GROUPING, K.position, L)); }
primary(A) ::= CASE(K) expr_opt(S) case_arms(L) else_opt(E) END. {
    NEED(A = build_expr(p, AST_CASE, K.position, L));
    A->choice.subject = S;
    A->choice.otherwise = E;
}

%type case_arms {List}
case_arms(A) ::= WHEN expr(W) THEN expr(T).              { FIRST_ITEM(A, W); PUSH(A, T); }
case_arms(A) ::= case_arms(A) WHEN expr(W) THEN expr(T). { PUSH(A, W); PUSH(A, T); }

else_opt(A) ::= .             { A = NULL; }
else_opt(A) ::= ELSE expr(X). { A = X; }

column(A) ::= dotted_name(N). { NEED(A = build_named(p, AST_COLUMN, N, NONE)); }

// What a subscript or a field's name can follow. Doubled brackets around a query belong to the query.
container(A) ::= PLACEHOLDER(K).            { NEED(A = build_parameter(p, K)); }
container(A) ::= LPAREN expr(X) RPAREN.     { A = X; }
container(A) ::= bracketed_query(Q). [SIGN] { NEED(A = build_subquery(p, AST_SCALAR_SUBQUERY, Q->position, Q)); }
container(A) ::= composite(X) DOT label(N). { NEED(A = build_field(p, X, N)); }

composite(A) ::= container(A).
composite(A) ::= subscripted(A).

subscripted(A) ::= column(X) subscripts(L).    { NEED(A = build_subscripts(p, X, L)); }
subscripted(A) ::= container(X) subscripts(L). { NEED(A = build_subscripts(p, X, L)); }

%type subscripts {List}
subscripts(A) ::= subscript(S).               { FIRST_ITEM(A, S); }
subscripts(A) ::= subscripts(A) subscript(S). { PUSH(A, S); }

%type subscript {AstSubscript *}
subscript(A) ::= LBRACKET expr(U) RBRACKET.                       { MAKE(A, AstSubscript, false, NULL, U); }
subscript(A) ::= LBRACKET expr_opt(L) COLON expr_opt(U) RBRACKET. { MAKE(A, AstSubscript, true, L, U); }

row(A) ::= ROW(K) LPAREN RPAREN.                    { NEED(A = build_row(p, K, NONE)); }
row(A) ::= ROW(K) LPAREN exprs(L) RPAREN.           { NEED(A = build_row(p, K, L)); }
row(A) ::= LPAREN(K) exprs(L) COMMA expr(X) RPAREN. { PUSH(L, X); NEED(A = build_row(p, K, L)); }

array(A) ::= LBRACKET(K) RBRACKET.           { NEED(A = build_expr(p, AST_ARRAY, K.position, NONE)); }
array(A) ::= LBRACKET(K) exprs(L) RBRACKET.  { NEED(A = build_expr(p, AST_ARRAY, K.position, L)); }
array(A) ::= LBRACKET(K) arrays(L) RBRACKET. { NEED(A = build_expr(p, AST_ARRAY, K.position, L)); }

%type arrays {List}
arrays(A) ::= array(X).                 { FIRST_ITEM(A, X); }
arrays(A) ::= arrays(A) COMMA array(X). { PUSH(A, X); }

// Constants

constant(A) ::= NULL(K).                   { NEED(A = build_expr(p, AST_NULL, K.position, NONE)); }
constant(A) ::= TRUE(K).                   { NEED(A = build_boolean(p, K, true)); }
constant(A) ::= FALSE(K).                  { NEED(A = build_boolean(p, K, false)); }
constant(A) ::= SMALL_INTEGER|NUMBER(K).   { NEED(A = build_number(p, K)); }
constant(A) ::= STRING(K).                 { NEED(A = build_string(p, K)); }
constant(A) ::= BIT_STRING(K).             { MAKE(A, AstExpr, AST_BITS, K.position, .text = K.text); }
constant(A) ::= keyword_type(T) STRING(S). { NEED(A = build_typed_literal(p, T, S)); }
constant(A) ::= interval_literal(A).
constant(A) ::= function_name(N) STRING(S). {
    NEED(A = build_typed_literal(p, NODE(p, AstType, N.parts, .position = N.position), S));
}

// Until the string, a type with modifiers cannot be told from a call.
constant(A) ::= function_name(N) LPAREN arguments(L) order_by_opt(O) RPAREN STRING(S). {
    NEED(A = build_typed_literal(p, build_modified_type(p, N, L, O), S));
}

interval_literal(A) ::= precise_interval(T) STRING(S). { NEED(A = build_typed_literal(p, T, S)); }
interval_literal(A) ::= INTERVAL(K) STRING(S) interval_fields(F). {
    NEED(A = build_typed_literal(p, build_interval_type(p, K, F), S));
}
