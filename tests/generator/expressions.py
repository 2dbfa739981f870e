"""Random typed expressions.

SQL leaves open which rows a condition sees, and which of two equal values (1.0, 1.00) a group shows. So nothing here
can fail, and each numeric expression has one scale in all its rows."""

import re

from schema import SERVER_KINDS, TYPE_NAMES, VALUES

# {kind} is a random expression of that kind, {=kind} a constant and {a|b} one of the words.
TEMPLATES = {
    "int": ["({int} {+|-} {int})", "({int} * {2|-1|3})", "({int} {/|%} {2|3|-2})", "({int} / nullif({int}, 0))",
            "abs({int})", "(- {int})", "{length|octet_length|ascii}({text})::bigint", "strpos({text}, {text})::bigint",
            "({date} - {date})::bigint", "({big} % 10)", "{num}::bigint", "{float}::bigint", "{bool}::int::bigint",
            "extract({year|month|day|dow|doy|week|quarter|isodow} FROM {date})::bigint",
            "extract({year|hour|minute} FROM {stamp})::bigint", "({int} & {3|6})", "mod({int}, 4)",
            "({small} {+|*|&} {int})", "length({char})::bigint", "extract({year|day|hour} FROM {zoned})::bigint"],
    "big": ["{int}", "({big} / {2|10})"],
    "num": ["({num} {+|-} {num})", "round({num} * {num} % 1000, 2)", "round({num} / {3|0.7}, 2)", "abs({num})",
            "{int}::numeric(30,2)", "({round|floor|ceil|trunc|sign}({num}) + 0.00)", "({num} % {2|0.3})",
            "({num} * {2|-3})", "round({float}::numeric, 2)", "round(extract(second FROM {stamp}), 2)"],
    "float": ["({float} {+|-} {float})", "({float} {*|/} 2)", "abs({float})", "{floor|ceil|round|trunc}({float})",
              "{int}::float8", "floor(sqrt(abs({float})))", "floor(ln(abs({float}) + 1.5))",
              "power({int} % 5, 2)", "date_part('{year|dow}', {date})", "floor({real}::float8 * 8)"],
    "text": ["({text} || {text})", "{upper|lower|trim|ltrim|rtrim|reverse|initcap|md5}({text})",
             "substr({text}, {1|2|0|-1}, {1|2|0})", "{left|right}({text}, {1|2|-1})", "lpad({text}, 3, 'xy')",
             "{int}::text", "{num}::text", "{date}::text", "{stamp}::text", "{bool}::text",
             "replace({text}, {=text}, {=text})", "concat({text}, {int})", "split_part({text}, '_', 1)",
             "to_char({date}, 'YYYY-MM')", "{char}::text", "({char} || {text})", "{small}::text", "{uuid}::text",
             "{zoned}::text", "{varchar}::text", "{upper|reverse}({varchar})"],
    "bool": ["({int} {=|<|<>|>=} {int})", "({int} {=|>|<=} {=int})", "({text} {=|<|<>|>=} {text})",
             "({text} {=|>|<=} {=text})", "({bool} {AND|OR} {bool})", "(NOT {bool})", "({int} IS {NULL|NOT NULL})",
             "({text} IS {NULL|NOT NULL})", "({num} {=|<|>=} {num})", "({num} {=|<|>=} {=num})", "({num} {=|<} {int})",
             "({float} {=|<|>=} {float})", "({float} {=|>} {num})", "({big} {=|<|>} {big})", "({big} {=|<} {float})",
             "({date} {=|<|>=} {=date})", "({stamp} {=|<|>=|<=} {=stamp})", "({date} {=|<|>=} {stamp})",
             "({int} {IN|NOT IN} ({=int}, {=int}, {int}))", "({text} {IN|NOT IN} ({=text}, {=text}))",
             "({int} BETWEEN {=int} AND {int})", "({text} BETWEEN {=text} AND {=text})",
             "({text} {LIKE|NOT LIKE|ILIKE} '{a%|%a|_|%b%|a\\_b|A%|__|%}')", "({text} ~ '{^a|[ab]$|^.$}')",
             "({int} IS {DISTINCT|NOT DISTINCT} FROM {int})", "({text} IS {DISTINCT|NOT DISTINCT} FROM {text})",
             "({bool} IS {TRUE|NOT TRUE|FALSE|UNKNOWN})", "({bool} = {bool})",
             "(({int}, {text}) {=|<} ({int}, {text}))", "({int} = ANY (ARRAY[{=int}, {=int}]))",
             "starts_with({text}, {=text})", "({small} {=|<} {int})", "({real} {=|<|>=} {real})",
             "({real} {=|<} {float})", "({real} {=|<} {num})", "({char} {=|<|<>|>=} {char})", "({char} {=|<} {text})",
             "({char} LIKE '{a%|a|a__}')", "({zoned} {=|<|>=} {zoned})", "({zoned} {=|<} {stamp})",
             "({time} {=|<|>=} {time})", "({uuid} {=|<|>=} {uuid})", "({varchar} {=|<|<>} {varchar})",
             "({varchar} {=|>=} {=varchar})", "({varchar} = {char})", "({varchar} {LIKE|ILIKE} '{a%|A|_}')",
             "({varchar} IN ({=varchar}, {=varchar}))"],
    "date": ["({date} {+|-} {1|30|365})", "{stamp}::date", "{zoned}::date"],
    "stamp": ["{date}::timestamp", "({stamp} {+|-} INTERVAL '{1 day|1 month|90 minutes}')",
              "({date} + INTERVAL '{1 month|1 year}')", "date_trunc('{month|day|year|week|hour}', {stamp})",
              "{zoned}::timestamp"],
    "small": ["abs({small})", "({int} % 100)::smallint", "({small} % 3::smallint)"],
    "real": ["abs({real})", "(- {real})", "{small}::real"],
    "char": ["{text}::char(3)"],
    "zoned": ["{stamp}::timestamptz", "({zoned} {+|-} INTERVAL '{1 day|1 month|90 minutes}')",
              "date_trunc('{month|day|year|hour}', {zoned})"],
    "time": ["{stamp}::time", "({time} + INTERVAL '90 minutes')"],
    "uuid": ["md5({text})::uuid"],
    "varchar": ["{text}::varchar(8)", "{char}::varchar(8)"],
}
FOR_ANY_KIND = ["coalesce({same}, {same})", "CASE WHEN {bool} THEN {same} ELSE {same} END",
                "CASE WHEN {bool} THEN {same} END", "nullif({same}, {same})", "{greatest|least}({same}, {same})",
                "CASE {int} WHEN {=int} THEN {same} ELSE {same} END"]
AGGREGATES = {
    "int": ["count(*)", "count({any})", "count(DISTINCT {any})", "{min|max|sum}({int})", "sum(DISTINCT {int})",
            "sum({small})", "{bit_and|bit_or}({int})"],
    "big": ["{min|max}({big})"],
    "num": ["{sum|min|max}({num})", "avg({num})", "avg({int})", "sum({big})"],
    "float": ["{sum|min|max}({float})"],
    "text": ["{min|max}({text})"],
    "bool": ["{bool_and|bool_or}({bool})"],
    "date": ["{min|max}({date})"],
    "stamp": ["{min|max}({stamp})"],
    "uuid": ["min({uuid}::text)::uuid"],
    "varchar": ["{min|max}({varchar})::varchar(8)"],
} | {kind: ["{min|max}({same})"] for kind in ("small", "real", "char", "zoned", "time")}
KINDS = ["int", "text", "int", "num", "bool", "float", "date", "stamp", "big"] * 2 + SERVER_KINDS
HOLE = re.compile(r"\{([^{}]*)\}")


def constant(choices, kind):
    if choices.chance(4):
        return f"NULL::{TYPE_NAMES[kind]}"
    return f"({choices.pick(VALUES[kind])})::{TYPE_NAMES[kind]}"


def fill(choices, template, kind, operand):
    def replacement(match):
        hole = match[1]
        if "|" in hole:
            return choices.pick(hole.split("|"))
        if hole.startswith("="):
            return constant(choices, hole[1:])
        return operand({"same": kind}.get(hole) or (choices.pick(KINDS) if hole == "any" else hole))

    return HOLE.sub(replacement, template)


def expression(choices, kind, depth, leaf):
    """`leaf(kind)` gives a column, a subquery or the like, or None if there is none of that kind."""
    if depth == 0 or not choices.chance(90 if kind == "bool" else 40):
        return (None if choices.chance(10) else leaf(kind)) or constant(choices, kind)
    template = choices.pick(FOR_ANY_KIND if choices.chance(10 if kind == "bool" else 25) else TEMPLATES[kind])
    return fill(choices, template, kind, lambda inner: expression(choices, inner, depth - 1, leaf))


def aggregate(choices, kind, operand, clauses, is_window=False):
    """`clauses()` gives what follows the call: FILTER and OVER."""
    template = choices.pick([t for t in AGGREGATES[kind] if not (is_window and "DISTINCT" in t)])
    call = fill(choices, template, kind, operand) + clauses()
    return {"int": f"({call})::bigint", "num": f"round({call} % 100000, 2)"}.get(kind, call)
