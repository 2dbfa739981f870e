"""Random queries whose answer SQL fixes, row order aside: what limits or numbers rows sorts by all columns."""

from dataclasses import dataclass, field

from expressions import KINDS, aggregate, constant, expression

FRAMES = ["", " ROWS BETWEEN 1 PRECEDING AND CURRENT ROW", " ROWS BETWEEN CURRENT ROW AND 2 FOLLOWING",
          " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE CURRENT ROW"]
PEER_FRAMES = ["", " GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING", " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
               " RANGE UNBOUNDED PRECEDING EXCLUDE TIES"]
DIRECTIONS = ["", " DESC", " NULLS FIRST", " DESC NULLS LAST"]


@dataclass
class Scope:
    """Columns and relations are (SQL, kind) and (SQL, columns) pairs."""
    relations: list
    outer: list = field(default_factory=list)
    columns: list = field(default_factory=list)

    def having(self, columns):
        return Scope(self.relations, self.outer, columns)

    def nested(self):
        return Scope(self.relations, self.columns + self.outer)


class Writer:
    def __init__(self, choices):
        self.choices = choices
        self.names = 0
        self.budget = 6  # relations, which bounds the rows that a query can make

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def nests(self, percent):
        return self.budget > 0 and self.choices.chance(percent)

    def kinds(self, most):
        return self.choices.several(lambda: self.choices.pick(KINDS), 1, most)

    def column(self, columns, kind):
        fitting = [sql for sql, its_kind in columns if its_kind == kind]
        return self.choices.pick(fitting) if fitting else None

    def value(self, scope, kind, depth=2, subqueries=True):
        def leaf(wanted):
            if subqueries and self.nests(4):
                return self.subquery(scope, wanted)
            return self.column(scope.outer if scope.outer and self.choices.chance(20) else scope.columns, wanted)

        return expression(self.choices, kind, depth, leaf)

    def equality(self, left, right):
        sql, kind = self.choices.pick(left if self.choices.chance(50) else [c for c in left if c[1] == "int"])
        other = self.column(right, kind)
        return f"{sql} = {other}" if other else f"{self.column(left, 'int') or 1} = {self.column(right, 'int') or 1}"

    def condition(self, scope):
        terms = [self.value(scope, "bool") for _ in range(1 + self.choices.chance(25))]
        if self.choices.chance(30):  # or most answers would be empty
            terms[0] = f"({terms[0]} OR {self.value(scope, 'bool', 1)})"
        if self.nests(20):
            terms[0] = self.subquery(scope, "bool")
        if scope.outer and self.choices.chance(70):
            terms[-1] = self.equality(scope.columns, scope.outer)
        return " AND ".join(terms)

    def subquery(self, scope, kind):
        choices, inner = self.choices, scope.nested()
        if kind == "bool" and not choices.chance(15):
            if choices.chance(50):
                return f"({choices.pick(['', 'NOT '])}EXISTS ({self.query(inner, ['int'])}))"
            compared = choices.pick(KINDS)
            test = choices.pick(["IN", "NOT IN", "< ANY", ">= ALL"])
            return f"({self.value(scope, compared, 1, False)} {test} ({self.query(inner, [compared])}))"
        if choices.chance(30):
            return f"({self.select(inner, [kind])} ORDER BY 1{choices.pick(DIRECTIONS)} LIMIT 1)"
        source, inner = self.source(inner)
        return f"(SELECT {self.aggregate(inner, kind)}{source})"

    def relation(self, scope, before):
        choices, alias = self.choices, self.name("r")
        self.budget -= 1
        if self.nests(20):
            kinds, is_lateral = ["int"] + self.kinds(2), before and choices.chance(35)
            query = self.query(Scope(scope.relations, (before if is_lateral else []) + scope.outer), kinds)
            sql, columns = f"{'LATERAL ' if is_lateral else ''}({query})", numbered(kinds)
        elif choices.chance(4):
            kinds = ["int"] + self.kinds(1)
            rows = choices.several(lambda: f"({', '.join(constant(choices, kind) for kind in kinds)})", 1, 3)
            sql, columns = f"(VALUES {', '.join(rows)})", numbered(kinds)
        elif choices.chance(3):
            sql, columns = f"generate_series(1::bigint, {self.column(before, 'int') or 2} % 4)", numbered(["int"])
        else:
            sql, columns = choices.pick(scope.relations)
            return f"{sql} {alias}", [(f"{alias}.{name}", kind) for name, kind in columns]
        return f"{sql} {alias} ({names(columns)})", [(f"{alias}.{name}", kind) for name, kind in columns]

    def source(self, scope):
        """FROM and WHERE, and the scope that they open."""
        sql, columns = self.relation(scope, [])
        while self.nests(40):
            kind = self.choices.pick(["JOIN", "LEFT JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"])
            right, added = self.relation(scope, columns if kind in ("JOIN", "LEFT JOIN") else [])
            both = scope.having(columns + added)
            terms = [self.equality(columns, added)]
            if kind == "FULL JOIN":  # PostgreSQL needs an equality between its sides
                terms = [f"{self.column(columns, 'int')} = {self.column(added, 'int')}"]
            elif self.choices.chance(15):
                terms = []
            if not terms or self.choices.chance(30):
                terms.append(self.value(both, "bool", subqueries=kind != "FULL JOIN"))
            sql, columns = f"{sql} {kind} {right} ON {' AND '.join(terms)}", both.columns
        scope = scope.having(columns)
        where = f" WHERE {self.condition(scope)}" if self.choices.chance(85 if scope.outer else 45) else ""
        return f" FROM {sql}{where}", scope

    def aggregate(self, scope, kind, over=None):
        own = Scope(scope.relations, [], scope.columns)  # over outer columns alone it would be the outer query's

        def clauses():
            only = f" FILTER (WHERE {self.value(own, 'bool', 1, False)})" if self.choices.chance(12) else ""
            return only + (over or "")

        return aggregate(self.choices, kind, lambda inner: self.value(own, inner, 1, False), clauses, over is not None)

    def window(self, scope, kind):
        """Only one in a select list may tell equal rows apart, so the caller asks for one at most."""
        choices = self.choices
        partition = f"PARTITION BY {choices.pick(scope.columns)[0]} " if choices.chance(60) else ""
        order = f"ORDER BY {choices.pick(scope.columns)[0]}{choices.pick(DIRECTIONS)}"
        if not choices.chance(40):
            if kind == "int" and choices.chance(50):
                return f"{choices.pick(['rank', 'dense_rank'])}() OVER ({partition}{order})"
            return self.aggregate(scope, kind, f" OVER ({partition}{order}{choices.pick(PEER_FRAMES)})")
        over = f" OVER ({partition}{order}, {names(scope.columns)}{choices.pick(FRAMES)})"
        if choices.chance(50):
            return self.aggregate(scope, kind, over)
        if kind == "int" and choices.chance(50):
            return "row_number()" + over
        function = choices.pick(["lag", "lead", "first_value", "last_value"])
        return f"{function}({self.value(scope, kind, 1, False)}){over}"

    def grouped(self, scope, kinds):
        choices = self.choices
        style = choices.pick(["{}"] * 6 + ["ROLLUP ({})", "CUBE ({})"])
        keys = choices.several(lambda: choices.pick(scope.columns), 0, 2)
        if style == "{}" and choices.chance(30):
            computed = choices.pick(kinds)
            keys.append((self.value(Scope(scope.relations, [], scope.columns), computed, 2, False), computed))

        def leaf(kind):
            return (None if choices.chance(50) else self.column(keys, kind)) or self.aggregate(scope, kind)

        items = [expression(choices, kind, 1, leaf) for kind in kinds]
        tail = " GROUP BY " + (style.format(names(keys)) if keys else "()")
        return items, tail + (f" HAVING {expression(choices, 'bool', 1, leaf)}" if choices.chance(25) else "")

    def select(self, scope, kinds):
        source, scope = self.source(scope)
        if self.choices.chance(30):
            items, tail = self.grouped(scope, kinds)
        else:
            items, tail = [self.value(scope, kind) for kind in kinds], ""
            if self.choices.chance(12):
                items[-1] = self.window(scope, kinds[-1])
        listed = ", ".join(f"{item} AS c{at}" for at, item in enumerate(items))
        return f"SELECT {'DISTINCT ' if self.choices.chance(12) else ''}{listed}{source}{tail}"

    def order(self, kinds):
        return " ORDER BY " + ", ".join(f"{at + 1}{self.choices.pick(DIRECTIONS)}" for at in range(len(kinds)))

    def common_table(self, scope):
        name, kinds = self.name("w"), ["int"] + self.kinds(2)
        columns, body = numbered(kinds), self.query(scope, kinds)
        if self.choices.chance(20):
            rest = "".join(f", {column}" for column, _ in columns[1:])
            step = f"SELECT c0 + 1{rest} FROM {name} WHERE c0 BETWEEN 0 AND 2"
            union = self.choices.pick(["UNION", "UNION ALL"])
            sql = f"WITH RECURSIVE {name} ({names(columns)}) AS (({body}) {union} {step}) "
        else:
            sql = f"WITH {name} AS {self.choices.pick(['', '', 'MATERIALIZED ', 'NOT MATERIALIZED '])}({body}) "
        return sql, Scope([(name, columns)] * 4 + scope.relations, scope.outer)

    def query(self, scope, kinds, is_ordered=False):
        choices, prefix = self.choices, ""
        if self.nests(8):
            self.budget -= 1
            prefix, scope = self.common_table(scope)
        sql = self.select(scope, kinds)
        while self.nests(10):
            operation = choices.pick(["UNION", "UNION", "INTERSECT", "EXCEPT"]) + choices.pick([" ALL", ""])
            sql = f"({sql}) {operation} ({self.query(scope, kinds)})"
        if choices.chance(4):
            sql = f"SELECT DISTINCT ON (c0) * FROM ({sql}) {self.name('r')}"
            is_ordered = True
        limit = ""
        if choices.chance(18):
            limit = " LIMIT " + choices.pick(["1", "3", "5", "0", "ALL"])
            limit += choices.pick(["", "", " OFFSET 1", " OFFSET 4"])
        return prefix + sql + (self.order(kinds) if is_ordered or limit else "") + limit


def numbered(kinds):
    return [(f"c{at}", kind) for at, kind in enumerate(kinds)]


def names(columns):
    return ", ".join(sql for sql, _ in columns)


def random_query(choices, tables):
    """The SQL, and whether the order of its rows is fixed."""
    writer, is_ordered = Writer(choices), choices.chance(30)
    scope = Scope([(f"{t.source}.{t.name}", [(c.name, c.kind) for c in t.columns]) for t in tables])
    return writer.query(scope, writer.kinds(4), is_ordered), is_ordered
