"""Statements that grow with a number, each with its answer. `{t}` has the rows id = 1 to 10, and a NULL."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle

TABLE = "CREATE TABLE t (id bigint, name text); INSERT INTO t VALUES (NULL, NULL), " + ", ".join(
    f"({i}, 'n{i}')" for i in range(1, 11))


@dataclass(frozen=True)
class Shape:
    size: int  # what docs/limits.md promises
    sql: Callable[[int], str]
    answer: Callable[[int], object]
    is_nested: bool = False


def listed(pattern, n, separator=", "):
    return separator.join(pattern.replace("#", str(i)) for i in range(2, n + 2))


def nested(before, core, after, n):
    return before * n + core + after * n


def count_where(size, condition, answer, **more):
    return Shape(size, lambda n: f"SELECT count(*) FROM {{t}} t WHERE {condition(n)}", lambda n: answer, **more)


def deep(sql, answer):
    return Shape(1000, sql, answer, is_nested=True)


# OFFSET keeps its columns below whatever follows.
WIDE = f"(SELECT n, {listed('n + # AS c#', 1400)} FROM generate_series(1, 2501) n OFFSET 1) w"

SHAPES = {
    "long string": Shape(1 << 24, lambda n: f"SELECT max(length(name || '{'x' * n}')) FROM {{t}}", lambda n: n + 3),
    "VALUES rows": Shape(100_000, lambda n: "SELECT count(*) FROM {t} JOIN (VALUES " + listed("(#, 'n#')", n) +
                         ") v (id, name) USING (id, name)", lambda n: 9),
    "IN list": count_where(100_000, lambda n: f"id IN ({listed('#', n)})", 9),
    "NOT IN list of text": count_where(100_000, lambda n: "name NOT IN (" + listed("'n#'", n) + ")", 1),
    "IN list of rows": count_where(5000, lambda n: "(id, name) IN (" + listed("(#, 'n#')", n) + ")", 9),
    "IN list of casts": count_where(100_000, lambda n: "id IN (" + listed("'#'::int", n) + ")", 9),
    "array": count_where(100_000, lambda n: f"id = ANY (ARRAY[{listed('#', n)}])", 9),
    "ORs": count_where(5000, lambda n: listed("id = #", n, " OR "), 9),
    "ORs of ANDs": count_where(5000, lambda n: listed("(id >= # AND name LIKE 'n#%')", n, " OR "), 9),
    "ANDs": count_where(5000, lambda n: listed("id <> #", n, " AND "), 1),
    "ORs across a join": Shape(5000, lambda n: "SELECT count(*) FROM {t} a JOIN {t} b ON a.id = b.id WHERE " +
                               listed("(a.id = # AND b.name = 'n#')", n, " OR "), lambda n: 9),
    "CASE branches": Shape(5000, lambda n: f"SELECT sum(CASE {listed('WHEN id = # THEN #', n, ' ')} END) FROM {{t}}",
                           lambda n: 54),
    "columns": Shape(1600, lambda n: f"SELECT count(s) FROM (SELECT DISTINCT {listed('id + # AS c#', n)} FROM {{t}}) s",
                     lambda n: 11),
    "aggregates": Shape(1600, lambda n: "SELECT count(s) FROM (SELECT " + listed("sum(id * #) AS c#", n) +
                        " FROM {t} GROUP BY name) s", lambda n: 11),
    "grouping keys": Shape(1600, lambda n: "SELECT count(s) FROM (SELECT " + listed("id + # AS c#", n) +
                           f" FROM {{t}} GROUP BY {listed('id + #', n)}) s", lambda n: 11),
    "sort keys": Shape(1600, lambda n: f"SELECT id FROM {{t}} ORDER BY {listed('id * #', n)} LIMIT 1", lambda n: 1),
    "UNION ALL branches": Shape(1000, lambda n: "SELECT count(*) FROM (" +
                                listed("SELECT name, # FROM {t} WHERE id = 1", n, " UNION ALL ") + ") s", lambda n: n),
    "UNION branches": Shape(1000, lambda n: f"SELECT count(*) FROM ({listed('SELECT #', n, ' UNION ')}) s",
                            lambda n: n),
    "chained EXCEPT": Shape(5000, lambda n: "SELECT count(*) FROM (SELECT id FROM {t} EXCEPT " +
                            listed("SELECT id FROM {t} WHERE id = #", n, " EXCEPT ") + ") s", lambda n: 2),
    "joined tables": Shape(200, lambda n: "SELECT count(*) FROM {t} t1 " +
                           listed("JOIN {t} t# ON t#.id = t1.id", n, " "), lambda n: 10),
    "a chain of joins": Shape(200, lambda n: "SELECT count(*) FROM {t} t0 " + " ".join(
        f"JOIN {{t}} t{i + 1} ON t{i + 1}.{key} = t{i}.{key}" for i, key in zip(range(n - 1), cycle(["id", "name"]))),
        lambda n: 10),
    "outer joins": Shape(200, lambda n: f"SELECT count(t{n + 1}.name) FROM {{t}} t1 " +
                         listed("LEFT JOIN {t} t# ON t#.id = t1.id", n, " "), lambda n: 10),
    "subqueries side by side": Shape(200, lambda n: "SELECT count(s) FROM (SELECT " + listed(
        "(SELECT max(name) FROM {t} b WHERE b.id = a.id + #) AS c#", n) + " FROM {t} a) s", lambda n: 11),
    "the same on a numeric": Shape(200, lambda n: "SELECT count(s) FROM (SELECT " + listed(
        "(SELECT max(name) FROM {t} b WHERE b.id = a.d + #) AS c#", n) +
        " FROM (SELECT id::numeric AS d FROM {t}) a) s", lambda n: 11),
    "uncorrelated subqueries": Shape(200, lambda n: "SELECT count(s) FROM (SELECT " + listed(
        "(SELECT max(id) + 1 FROM {t} WHERE id < #) AS c#", n) + " FROM {t} a) s", lambda n: 11),
    "wide rows through joins": Shape(200, lambda n: f"SELECT count(s) FROM (SELECT * FROM {WIDE} " + listed(
        "LEFT JOIN (SELECT id AS k# FROM {t}) t# ON k# = n", n, " ") + ") s", lambda n: 2500),
    "parentheses": deep(lambda n: f"SELECT max({nested('(', 'id', ')', n)}) FROM {{t}}", lambda n: 10),
    "a chain of operators": deep(lambda n: f"SELECT max(id{' + id' * n}) FROM {{t}}", lambda n: 10 * n + 10),
    "nested calls": deep(lambda n: f"SELECT max({nested('abs(', 'id', ')', n)}) FROM {{t}}", lambda n: 10),
    "nested CASE": deep(lambda n: f"SELECT max({nested('CASE WHEN id > 0 THEN ', 'id', ' END', n)}) FROM {{t}}",
                        lambda n: 10),
    "nested logic": count_where(1000, lambda n: nested("(id > 1 AND (name = 'x' OR ", "id < 5", "))", n // 2), 3,
                                is_nested=True),
    "nested FROM": deep(lambda n: "SELECT max(id) FROM " + nested("(SELECT id + 1 AS id FROM ", "{t}",
                                                                  " WHERE id > 0) s", n), lambda n: 10 + n),
    "nested scalar subqueries": deep(lambda n: "SELECT " + nested("(SELECT ", "max(id) FROM {t}", ")", n),
                                     lambda n: 10),
    "nested IN": count_where(1000, lambda n: nested("id IN (SELECT id FROM {t} WHERE ", "id < 5", ")", n), 4,
                             is_nested=True),
    "nested EXISTS": deep(lambda n: "SELECT count(*) FROM {t} t0 WHERE " + "".join(
        f"EXISTS (SELECT FROM {{t}} t{i + 1} WHERE t{i + 1}.id = t{i}.id AND " for i in range(n)) +
        f"t{n}.id < 5" + ")" * n, lambda n: 4),
    "a chain of CTEs": deep(lambda n: "WITH c0 AS (SELECT id FROM {t}), " + ", ".join(
        f"c{i + 1} AS (SELECT id + 1 AS id FROM c{i})" for i in range(n)) + f" SELECT max(id) FROM c{n}",
        lambda n: 10 + n),
    "nested JSON": deep(lambda n: f"SELECT length('{nested('[', '1', ']', n)}'::jsonb::text)", lambda n: 2 * n + 1),
}
