#!/usr/bin/python3
"""Checks that a query pays only for the partitions that it reads.

Two tables of folder partitions, each with a catalog file of its own, differ only in having 100 and 100,000 of them.
A new process runs a query on one partition of each: by the first key, the last, both, and an expression. It passes if
time, CPU time and peak memory grow by at most 1.2 times. A query on every partition must grow in step with
their number.
"""

import statistics
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

from measure import measure, options, output_of, run_once, verdict

FEW, MOST_GROWTH, SAMPLES_PER_RUN, LINEAR_ALLOWANCE = 100, 1.2, 20, 1.5
FIRST_DAY = date(2000, 1, 1)

# Each selects the 51st partition, the only one of its day and of its shop.
ONE_PARTITION = {
    "both keys": "day = '2000-02-20' AND shop = 's50'",
    "first key": "day = '2000-02-20'",
    "last key": "shop IN ('s50', 'none')",
    "expression": "day + 1 > timestamp '2000-02-20 12:00' AND day < '2000-02-21'",
}


def make_table(weir: str, folder: Path, count: int) -> list[str]:
    """Gives the start of a command that queries it."""
    for i in range(count):
        day = FIRST_DAY + timedelta(i if i < FEW else FEW + i // FEW)
        partition = folder / f"sales/day={day}/shop={f's{i}' if i < FEW else f't{i % FEW}'}"
        partition.mkdir(parents=True)
        (partition / "rows.csv").write_text("id,amount\n" + "".join(f"{n},{n}.50\n" for n in range(10)))
    command = [weir, "--format", "csv", "--catalog", str(folder / "catalog"), "-c"]
    output_of([*command, "CREATE TABLE sales (id bigint, amount numeric(12,2)) PARTITIONED BY (day date, shop text) "
               f"LOCATION '{folder}/sales'; ALTER TABLE sales RECOVER PARTITIONS"])
    return command


def peak_megabytes(command: list[str]) -> float:
    """By GNU time, as a child's peak otherwise starts from that of this script."""
    with tempfile.NamedTemporaryFile("r") as report:
        output_of(["/usr/bin/time", "-f", "%M", "-o", report.name, *command])
        return int(report.read()) / 1024


def compare_one_partition(name: str, commands: list[list[str]], runs: int) -> bool:
    for command in commands:
        assert output_of(command) == "count,sum\n10,50.00\n"
    samples = list(zip(*([run_once(command) for command in commands] for _ in range(runs * SAMPLES_PER_RUN))))
    few, many = (statistics.median(cost.seconds for cost in costs) for costs in samples)
    few_cpu, many_cpu = (statistics.median(cost.cpu_seconds for cost in costs) for costs in samples)
    small, large = (statistics.median(peak_megabytes(command) for _ in range(runs)) for command in commands)
    passed = max(many / few, many_cpu / few_cpu, large / small) <= MOST_GROWTH
    print(f"{name:12} time {many / few:.2f} times {few * 1000:.1f} ms, CPU time {many_cpu / few_cpu:.2f} times "
          f"{few_cpu * 1000:.1f} ms, memory {large / small:.2f} times {small:.1f} MB   {verdict(passed)}")
    return passed


def compare_all_partitions(command: list[str], count: int, runs: int) -> bool:
    last_of_tenth = FIRST_DAY + timedelta(FEW + count // 10 // FEW - 1)
    tenth, whole = (measure([*command, f"SELECT sum(amount) FROM sales WHERE day <= '{last}'"], runs)
                    for last in (last_of_tenth, "infinity"))
    growth = whole.cpu_seconds / tenth.cpu_seconds
    passed = growth <= 10 * LINEAR_ALLOWANCE
    print(f"a tenth and all: {tenth.seconds:.2f} s and {whole.seconds:.2f} s, CPU time {growth:.1f} times, "
          f"{tenth.peak_megabytes:.0f} MB and {whole.peak_megabytes:.0f} MB   {verdict(passed)}")
    return passed


def main() -> int:
    arguments = options(__doc__, rows=100_000)
    with tempfile.TemporaryDirectory(prefix="weir-bench-") as scratch:
        tables = [make_table(arguments.weir, Path(scratch, name), count)
                  for name, count in (("few", FEW), ("many", arguments.rows))]
        results = [compare_one_partition(name, [[*table, f"SELECT count(*), sum(amount) FROM sales WHERE {condition}"]
                                                for table in tables], arguments.runs)
                   for name, condition in ONE_PARTITION.items()]
        results.append(compare_all_partitions(tables[1], arguments.rows, arguments.runs))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
