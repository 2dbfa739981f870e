// grammar/types.y: the names of types, and SQL's other spellings for them.

%type type {AstType *}
type(A) ::= scalar_type(A).
type(A) ::= scalar_type(A) array_bounds.                          { A->is_array = true; }
type(A) ::= scalar_type(A) ARRAY.                                 { A->is_array = true; }
type(A) ::= scalar_type(A) ARRAY LBRACKET SMALL_INTEGER RBRACKET. { A->is_array = true; }

array_bounds ::= array_bound.
array_bounds ::= array_bounds array_bound.
array_bound ::= LBRACKET RBRACKET.
array_bound ::= LBRACKET SMALL_INTEGER RBRACKET.

%type types {List}
types(A) ::= type(T).                { FIRST_ITEM(A, T); }
types(A) ::= types(A) COMMA type(T). { PUSH(A, T); }

%type scalar_type {AstType *}
scalar_type(A) ::= type_name(N) modifiers_opt(M).  { MAKE(A, AstType, N.parts, M, .position = N.position); }
scalar_type(A) ::= keyword_type(A).                { NEED(build_default_length(p, A)); }
scalar_type(A) ::= INTERVAL(K) interval_fields(F). { NEED(A = build_interval_type(p, K, F)); }
scalar_type(A) ::= precise_interval(A).

%type type_name {Name}
type_name(A) ::= type_or_function_word(N).  { NEED(build_name(p, N, &A)); }
type_name(A) ::= type_name(A) DOT label(N). { PUSH(A.parts, N.text); }

%type modifiers_opt {List}
modifiers_opt(A) ::= .                       { A = NONE; }
modifiers_opt(A) ::= LPAREN exprs(L) RPAREN. { A = L; }

%type precision_opt {List}
precision_opt(A) ::= .                               { A = NONE; }
precision_opt(A) ::= LPAREN SMALL_INTEGER(N) RPAREN. { FIRST_ITEM(A, build_number(p, N)); }

%type keyword_type {AstType *}
keyword_type(A) ::= SMALLINT(K).                        { NEED(A = build_type(p, K, "int2", NONE)); }
keyword_type(A) ::= INT(K).                             { NEED(A = build_type(p, K, "int4", NONE)); }
keyword_type(A) ::= INTEGER(K).                         { NEED(A = build_type(p, K, "int4", NONE)); }
keyword_type(A) ::= BIGINT(K).                          { NEED(A = build_type(p, K, "int8", NONE)); }
keyword_type(A) ::= REAL(K).                            { NEED(A = build_type(p, K, "float4", NONE)); }
keyword_type(A) ::= DOUBLE(K) PRECISION.                { NEED(A = build_type(p, K, "float8", NONE)); }
keyword_type(A) ::= BOOLEAN(K).                         { NEED(A = build_type(p, K, "bool", NONE)); }
keyword_type(A) ::= FLOAT(K) precision_opt(M).          { NEED(A = build_float_type(p, K, M)); }
keyword_type(A) ::= NUMERIC(K) modifiers_opt(M).        { NEED(A = build_type(p, K, "numeric", M)); }
keyword_type(A) ::= DECIMAL(K) modifiers_opt(M).        { NEED(A = build_type(p, K, "numeric", M)); }
keyword_type(A) ::= DEC(K) modifiers_opt(M).            { NEED(A = build_type(p, K, "numeric", M)); }
keyword_type(A) ::= BIT(K) varying(V) modifiers_opt(M). { NEED(A = build_type(p, K, V ? "varbit" : "bit", M)); }
keyword_type(A) ::= VARCHAR(K) precision_opt(M).        { NEED(A = build_type(p, K, "varchar", M)); }
keyword_type(A) ::= character(K) varying(V) precision_opt(M). {
    NEED(A = build_type(p, K, V ? "varchar" : "bpchar", M));
}
keyword_type(A) ::= TIME(K) precision_opt(M) zoned(Z). { NEED(A = build_type(p, K, Z ? "timetz" : "time", M)); }
keyword_type(A) ::= TIMESTAMP(K) precision_opt(M) zoned(Z). {
    NEED(A = build_type(p, K, Z ? "timestamptz" : "timestamp", M));
}

%type character {Token}
character(A) ::= CHARACTER(A).
character(A) ::= CHAR(A).
character(A) ::= NCHAR(A).
character(A) ::= NATIONAL(A) CHARACTER|CHAR.

%type varying {bool}
varying(A) ::= .        { A = false; }
varying(A) ::= VARYING. { A = true; }

%type zoned {bool}
zoned(A) ::= .                     { A = false; }
zoned(A) ::= WITHOUT TIME ZONE.    { A = false; }
zoned(A) ::= WITH_AHEAD TIME ZONE. { A = true; }

%type precise_interval {AstType *}
precise_interval(A) ::= INTERVAL(K) LPAREN SMALL_INTEGER(N) RPAREN. {
    IntervalFields fields = {AST_INTERVAL_ALL_FIELDS};
    FIRST_ITEM(fields.precision, build_number(p, N));
    NEED(A = build_interval_type(p, K, fields));
}

%type interval_fields {IntervalFields}
interval_fields(A) ::= .                          { A = (IntervalFields){0}; }
interval_fields(A) ::= YEAR.                      { A = (IntervalFields){AST_INTERVAL_YEAR}; }
interval_fields(A) ::= MONTH.                     { A = (IntervalFields){AST_INTERVAL_MONTH}; }
interval_fields(A) ::= YEAR TO MONTH.             { A = (IntervalFields){AST_INTERVAL_YEAR | AST_INTERVAL_MONTH}; }
interval_fields(A) ::= DAY.                       { A = (IntervalFields){AST_INTERVAL_DAY}; }
interval_fields(A) ::= DAY TO up_to_hour(F).      { A = F; A.bits |= AST_INTERVAL_DAY; }
interval_fields(A) ::= HOUR.                      { A = (IntervalFields){AST_INTERVAL_HOUR}; }
interval_fields(A) ::= HOUR TO up_to_minute(F).   { A = F; A.bits |= AST_INTERVAL_HOUR; }
interval_fields(A) ::= MINUTE.                    { A = (IntervalFields){AST_INTERVAL_MINUTE}; }
interval_fields(A) ::= MINUTE TO second_field(F). { A = F; A.bits |= AST_INTERVAL_MINUTE; }
interval_fields(A) ::= second_field(A).

// A range's last field, with every larger one up to the field that the rule is named after.
%type up_to_hour {IntervalFields}
up_to_hour(A) ::= HOUR.            { A = (IntervalFields){AST_INTERVAL_HOUR}; }
up_to_hour(A) ::= up_to_minute(A). { A.bits |= AST_INTERVAL_HOUR; }

%type up_to_minute {IntervalFields}
up_to_minute(A) ::= MINUTE.          { A = (IntervalFields){AST_INTERVAL_MINUTE}; }
up_to_minute(A) ::= second_field(A). { A.bits |= AST_INTERVAL_MINUTE; }

%type second_field {IntervalFields}
second_field(A) ::= SECOND precision_opt(M). { A = (IntervalFields){AST_INTERVAL_SECOND, M}; }

%type typed_names {List}
typed_names(A) ::= typed_name(N).                      { FIRST_ITEM(A, N); }
typed_names(A) ::= typed_names(A) COMMA typed_name(N). { PUSH(A, N); }

%type typed_name {AstTypedName *}
typed_name(A) ::= name(N) type(T) collation_opt. { MAKE(A, AstTypedName, N.text, T, N.position); }

%type collation_opt {List}
collation_opt(A) ::= .                       { A = NONE; }
collation_opt(A) ::= COLLATE dotted_name(N). { A = N.parts; }
