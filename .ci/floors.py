"""Checks that each folder of src/ includes only itself and lower floors, as docs/architecture.md lists them."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

TOP = Path(__file__).resolve().parents[1]
TABLE_ROW = re.compile(r"^\| *(\d+) *\|([^|]*)\|", re.MULTILINE)
INCLUDE = re.compile(r'\s*#\s*include\s+"([^"/]+)/')


def read_floors() -> dict[str, int]:
    rows = TABLE_ROW.findall((TOP / "docs/architecture.md").read_text(encoding="utf-8"))
    return {folder: int(floor) for floor, folders in rows for folder in re.findall(r"`(\w+)/`", folders)}


def faults(path: Path, folder: str, floors: dict[str, int]) -> Iterator[str]:
    name = path.relative_to(TOP)
    if folder not in floors:
        yield f"{name}: {folder}/ has no floor in docs/architecture.md"
        return
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        match = INCLUDE.match(line)
        if match is None or match[1] == folder:
            continue
        if match[1] == ".." or floors.get(match[1], -1) >= floors[folder]:
            yield f"{name}:{number}: {folder}/ is on floor {floors[folder]}, and may not include {match[1]}/"


def main() -> int:
    floors = read_floors()
    files = [(path, path.relative_to(TOP / "src").parts[0]) for path in sorted(TOP.glob("src/**/*.[ch]"))]
    files += [(path, "sql") for path in sorted(TOP.glob("grammar/**/*")) if path.is_file()]
    found = [fault for path, folder in files for fault in faults(path, folder, floors)]
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
