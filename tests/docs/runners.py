"""How each kind of block runs, and how its output is compared with the page's."""

import importlib.util
import re
import shlex
import shutil
import sys
import textwrap
from pathlib import Path
from unittest import SkipTest

from stage import PASSWORD, Gateway

JDBC_DRIVER = Path("/usr/share/java/postgresql.jar")
COMPLAINT = re.compile(r"ERROR|FATAL|WARNING|ALERT")
# Lines that only a running systemd can serve. test_examples.py checks the unit and runs its command instead.
SYSTEMD_LINES = re.compile(r"^(sudo systemctl enable --now weir|journalctl -u weir)\n", re.MULTILINE)


def output_of(desk, script):
    status, output = desk.shell(script)
    assert status == 0 and not COMPLAINT.search(output), f"{script}\nended with {status}:\n{output}"
    return output


def save_if_named(desk, text):
    """A block that starts with a file's name in a comment is that file, for the examples after it."""
    if name := re.match(r"(?:--|#) (\w+\.(?:sql|dialect))\b", text):
        desk.write(name[1], text)


def run_sql(desk, text):
    """The page's blocks share a catalog. It has each sample source, unless the block attaches that itself."""
    save_if_named(desk, text)
    weir = "weir --catalog page.db --format csv"
    attached = set(re.findall(r"^ATTACH '.*' AS (\w+)", text, re.MULTILINE))
    present = set(re.findall(r"^\w+", output_of(desk, f"{weir} -c 'SHOW SOURCES'"), re.MULTILINE))
    setup = [f"DETACH {name}" for name in attached & present]
    setup += [f"ATTACH '{uri}' AS {name}" for name, uri in desk.sources.items() if name not in attached | present]
    if setup:
        output_of(desk, f"{weir} -c {shlex.quote('; '.join(setup))}")
    # ATTACH contacts no server, so by itself it would prove little.
    probes = [f"-c 'SHOW TABLES FROM {name}'" for name in attached if f"DETACH {name}" not in text]
    result = desk.shell(f"weir --catalog page.db -c {shlex.quote(text)}")
    if result[0] == 0 and probes:
        output_of(desk, f"{weir} {' '.join(probes)}")
    return result


def run_shell(desk, text):
    return desk.shell(SYSTEMD_LINES.sub("", text))


def run_dialect(desk, text):
    save_if_named(desk, text)
    desk.write("example.dialect", text if re.search(r"(?m)^extends ", text) else f"extends postgres\n{text}")
    return desk.shell("""weir -c "ATTACH 'shop.db' AS shop WITH (dialect './example.dialect'); TABLE shop.items" """)


def run_extension(desk, text):
    desk.write("example.c", f"#include <string.h>\n#include <weir_extension.h>\n{text}")
    return desk.shell("""cc -Wall -Werror -shared -fPIC $(pkg-config --cflags weir) -o example.so example.c
                         weir shop.db -c "LOAD './example.so'" -c 'TABLE shop.items'""")


def run_embedded_sql(desk, text):
    desk.write("example.pgc", f"""#include <stdio.h>
        #include <stdlib.h>
        int main(void) {{
            EXEC SQL BEGIN DECLARE SECTION; const char *password = "{PASSWORD}"; int id; EXEC SQL END DECLARE SECTION;
            EXEC SQL WHENEVER SQLERROR STOP;
            {text}
            EXEC SQL SELECT max(id) INTO :id FROM crm.orders;
            printf("%d\\n", id);
            EXEC SQL DISCONNECT;
        }}""")
    return desk.shell("ecpg example.pgc; cc -o example example.c $(pkg-config --cflags --libs libecpg); ./example")


def run_c(desk, text):
    """It is an extension, or else the body of a program."""
    if "weir_extension_init" in text:
        return run_extension(desk, text)
    if "EXEC SQL" in text:
        return run_embedded_sql(desk, text)
    includes = "".join(f"#include <{header}>\n" for header in ("libpq-fe.h", "stdio.h", "weir.h"))
    desk.write("example.c", f"{includes}int main(void) {{\n{text}}}\n")
    return desk.shell("cc -Wall -Werror -o example example.c $(pkg-config --cflags --libs weir libpq); ./example")


def run_python(desk, text):
    """It is the body of a coroutine."""
    for module in re.findall(r"^import (\w+)", text, re.MULTILINE):
        if importlib.util.find_spec(module) is None:
            raise SkipTest(f"{module} is not installed")
    desk.write("example.py", f"import asyncio\nasync def main(password):\n{textwrap.indent(text, '    ')}"
                             f"asyncio.run(main({PASSWORD!r}))\n")
    return desk.shell(f"{'with_runtime' if 'libweirodbc' in text else ''} {sys.executable} example.py")


def run_java(desk, text):
    if not JDBC_DRIVER.exists() or not shutil.which("javac"):
        raise SkipTest("a JDK or pgjdbc is not installed")
    desk.write("Example.java", f"""import java.sql.*;
        class Example {{ public static void main(String[] arguments) throws Exception {{
            String password = "{PASSWORD}";
            {text} }} }}""")
    return desk.shell(f"java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp {JDBC_DRIVER} Example.java")


def run_odbc_ini(desk, text):
    desk.write("odbc.ini", text)
    name = re.match(r"\[(.*)\]", text)[1]
    return desk.shell(f"echo 'SELECT max(id) FROM crm.orders' | isql -b -v {name} weir {PASSWORD}")


def run_connection_strings(desk, text):
    return desk.shell("\n".join(f"echo 'SELECT max(id) FROM crm.orders' | isql -b -v -k {shlex.quote(line)}"
                                for line in text.splitlines()))


def run_log(desk, text):
    """Has a gateway log each kind of line, and looks for the page's with any numbers."""
    with Gateway("--log-slow", "0", "-c", f"CREATE USER ann PASSWORD '{PASSWORD}'") as gateway:
        output_of(desk, f"PGPORT={gateway.port}; psql -U ann weir -c 'SELECT 1'; ! psql -U bo weir 2>/dev/null")
        gateway.wait_for_log("slow statement")
        gateway.wait_for_log("authentication failed")
        log = gateway.log()
    for line in text.splitlines():
        pattern = re.sub(r"\d+", r"\\d+", pattern_for(line))
        assert re.search(f"(?m)^{pattern}", log), f"no line like\n{line}\nin\n{log}"
    return 0, ""


RUNNERS = {"sql": run_sql, "sh": run_shell, "dialect": run_dialect, "c": run_c, "python": run_python, "java": run_java,
           "ini": run_odbc_ini, "odbc": run_connection_strings, "log": run_log}
NOT_EXAMPLES = ("syntax", "diagram", "list")


def pattern_for(shown):
    """`...` stands for any text within a line, or on a line of its own for any lines."""
    return "".join(r"(?:.*\n)*" if line.strip() == "..." else re.escape(line).replace(r"\.\.\.", ".*") + "\n"
                   for line in shown.splitlines())


def is_as_shown(output, shown):
    """A plan is shown without the table that frames it, and without the tags of the statements before it."""
    output = re.sub(r"(?s).*QUERY PLAN *\n-+\n(.*)\(\d+ rows?\)\n", r"\1", output)
    return bool(re.fullmatch(pattern_for(shown), re.sub(r"(?m) +$", "", output).rstrip("\n") + "\n"))


def run(desk, block, status=0):
    """What the example printed. It must end with that status, or in the error that the page shows."""
    if block.kind not in RUNNERS:
        raise ValueError(f"{block}: a block's kind must be one of {', '.join([*RUNNERS, *NOT_EXAMPLES])}, "
                         "or text for the output of the example before it")
    ended, output = RUNNERS[block.kind](desk, block.text if block.kind == "log" else desk.localize(block.text))
    fails = (block.shown or "").startswith("ERROR:")
    assert ended == (1 if fails else status), f"{block} ended with {ended}:\n{output}"
    if block.shown is None:
        assert not COMPLAINT.search(output), f"{block} printed\n{output}"
    else:
        assert is_as_shown(output, block.shown), f"{block} shows\n{block.shown}\nbut printed\n{output}"
    return output
