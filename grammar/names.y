// grammar/names.y: which words can name what, and the small pieces that all statements share.

// Where a word could be a keyword or a name, as in UNBOUNDED PRECEDING or CUBE (a), it is the keyword: the
// rules that keywords.awk makes for unreserved ones have the low precedence AS_A_NAME.
%type plain_word {Token}
plain_word(A) ::= IDENTIFIER(A).
plain_word(A) ::= unreserved_keyword(A).

// Of a column, a table and most other things.
%type name {Token}
name(A) ::= plain_word(A).
name(A) ::= column_name_keyword(A).

%type type_or_function_word {Token}
type_or_function_word(A) ::= plain_word(A).
type_or_function_word(A) ::= type_function_name_keyword(A).

%type nonreserved_word {Token}
nonreserved_word(A) ::= plain_word(A).
nonreserved_word(A) ::= column_name_keyword(A).
nonreserved_word(A) ::= type_function_name_keyword(A).

// After AS or a dot, any word will do.
%type label {Token}
label(A) ::= nonreserved_word(A).
label(A) ::= reserved_keyword(A).

%type bare_label {Token}
bare_label(A) ::= IDENTIFIER(A).
bare_label(A) ::= bare_label_keyword(A).

%type word_or_string {Token}
word_or_string(A) ::= nonreserved_word(A).
word_or_string(A) ::= STRING(A).

%type dotted_name {Name}
dotted_name(A) ::= name(N).                     { NEED(build_name(p, N, &A)); }
dotted_name(A) ::= dotted_name(A) DOT label(N). { PUSH(A.parts, N.text); A.is_quoted = N.is_quoted; }

%type function_name {Name}
function_name(A) ::= type_or_function_word(N).    { NEED(build_name(p, N, &A)); }
function_name(A) ::= dotted_name(A) DOT label(N). { PUSH(A.parts, N.text); }

%type names {List}
names(A) ::= name(N).                { FIRST_ITEM(A, N.text); }
names(A) ::= names(A) COMMA name(N). { PUSH(A, N.text); }

%type bracketed_names_opt {List}
bracketed_names_opt(A) ::= .                       { A = NONE; }
bracketed_names_opt(A) ::= LPAREN names(L) RPAREN. { A = L; }

%type relation {AstRelation *}
relation(A) ::= dotted_name(N). { NEED(A = build_relation(p, N)); }

%type relations {List}
relations(A) ::= relation(R).                    { FIRST_ITEM(A, R); }
relations(A) ::= relations(A) COMMA relation(R). { PUSH(A, R); }

%type table {AstRelation *}
table(A) ::= relation(A).
table(A) ::= relation(A) STAR.
table(A) ::= ONLY relation(R).               { A = R; A->only = true; }
table(A) ::= ONLY LPAREN relation(R) RPAREN. { A = R; A->only = true; }

%type tables {List}
tables(A) ::= table(R).                 { FIRST_ITEM(A, R); }
tables(A) ::= tables(A) COMMA table(R). { PUSH(A, R); }

%type signed_number {Token}
signed_number(A) ::= SMALL_INTEGER|NUMBER(A).
signed_number(A) ::= PLUS SMALL_INTEGER|NUMBER(N).     { A = N; }
signed_number(A) ::= MINUS(A) SMALL_INTEGER|NUMBER(N). { NEED(A.text = build_joined(p, "", '-', N.text)); }

as_opt ::= .
as_opt ::= AS.

table_opt ::= .
table_opt ::= TABLE.

%token_class with_word WITH|WITH_AHEAD.

with_word_opt ::= .
with_word_opt ::= with_word.

// (name [=] value, ...)

%type options {List}
options(A) ::= LPAREN option_list(L) RPAREN. { A = L; }

%type with_options_opt {List}
with_options_opt(A) ::= .                { A = NONE; }
with_options_opt(A) ::= WITH options(L). { A = L; }

%type option_list {List}
option_list(A) ::= option(O).                      { FIRST_ITEM(A, O); }
option_list(A) ::= option_list(A) COMMA option(O). { PUSH(A, O); }

%type option {AstOption *}
option(A) ::= option_name(N).                               { NEED(A = build_option(p, N, N.text, NULL)); }
option(A) ::= option_name(N) option_value(V).               { NEED(A = build_option(p, N, N.text, V.text)); }
option(A) ::= option_name(N) EQUALS option_value(V).        { NEED(A = build_option(p, N, N.text, V.text)); }
option(A) ::= option_name(N) LPAREN option_words(L) RPAREN. { MAKE(A, AstOption, N.text, NULL, L, N.position); }

%type option_name {Token}
option_name(A) ::= label(A).
option_name(A) ::= label(A) DOT label(N). { NEED(A.text = build_joined(p, A.text, '.', N.text)); }

%type option_value {Token}
option_value(A) ::= label(A).
option_value(A) ::= STRING(A).
option_value(A) ::= STAR(A).
option_value(A) ::= signed_number(A).

%type option_words {List}
option_words(A) ::= setting_word(W).                       { FIRST_ITEM(A, W.text); }
option_words(A) ::= option_words(A) COMMA setting_word(W). { PUSH(A, W.text); }

%type setting_word {Token}
setting_word(A) ::= word_or_string(A).
setting_word(A) ::= TRUE|FALSE|ON(A).
