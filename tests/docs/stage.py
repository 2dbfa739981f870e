"""What stands in for a reader's machines: an installed Weir, real sources, and the manual's names for them."""

import functools
import os
import re
import secrets
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import samples
from manual import TOP

sys.path += [str(TOP / "tests" / folder) for folder in ("harness", "odbc_source", "wire")]
import mariadb  # noqa: E402
from gateway import Gateway  # noqa: E402
from servers import HOST, free_port  # noqa: E402

BUILD = Path(os.environ["WEIR_TEST_BUILD"])
POSTGRES, H2 = os.environ["WEIR_TEST_POSTGRES"], os.environ["WEIR_TEST_H2"]
PASSWORD = "choose-one"


def psql(uri, sql):
    result = subprocess.run(["psql", "-X", uri, "-c", sql], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def build_flags():
    """A library that was built with a sanitizer needs the same of its programs."""
    return re.search(r"^LDFLAGS =(.*)", (BUILD / "Makefile").read_text(), re.MULTILINE)[1]


def sanitizer_runtime():
    """What a program that was built without it must load first, to load Weir's driver; or nothing."""
    needed = subprocess.run(["ldd", BUILD / ".libs/libweirodbc.so"], check=True, capture_output=True, text=True).stdout
    return "".join(re.findall(r"libasan\S* => (\S+)", needed))


def refuse_strangers(text, ports, folder):
    """An example may name only the servers and folders that were set up for it, and no port by leaving it out."""
    in_uris = re.findall(r"://(?:[^@/\s]*@)?([^/\s'\"?]*)", text)
    addresses = [address for hosts in in_uris for address in hosts.split(",")]
    addresses += re.findall(r"--listen[ =](\S+)", text) + re.findall(r"\b\d+(?:\.\d+){3}:\d+", text)
    hosts = re.findall(r"(?i)(?:(?:server|servername|host|hostaddr) ?= ?| -h | --host )([^\s;'\"]+)", text)
    numbers = re.findall(r"(?i)(?:port ?= ?| -p ?| --port )(\d+)", text) + ["default"] * len(hosts)
    addresses += [f"{host}:{number}" for host, number in zip(hosts, numbers)]
    addresses += [f"{HOST}:{number}" for number in numbers if number != "default"]
    strangers = set(addresses) - {f"{HOST}:{port}" for port in ports}
    strangers |= {path for path in re.findall(r"(?<![^\s'\"=:>])/[a-z][^\s'\";]*", text)
                  if not path.startswith((str(folder), "/dev/stdin", "/dev/null"))}
    if strangers:
        raise ValueError(f"tests/docs/stage.py has nothing to stand for {', '.join(sorted(strangers))}")


class Stage(ExitStack):
    """What all the pages share."""

    def __enter__(self):
        with ExitStack() as unfinished:
            unfinished.push(super().__enter__())
            self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="weir-manual-"))).resolve()
            self.prefix = self.folder / "prefix"
            self.install()
            self.crm = self.create_database()
            self.erp = f"{H2}/manual_{secrets.token_hex(4)}"
            psql(self.erp.replace("h2:", "postgresql:"), samples.ERP)
            self.callback(psql, self.erp.replace("h2:", "postgresql:"), "DROP ALL OBJECTS DELETE FILES")
            self.flags, self.runtime = build_flags(), sanitizer_runtime()
            self.mariadb_port = free_port()
            unfinished.pop_all()
        return self

    def install(self):
        """The layout of `make install`, in less time. The command is a copy, as it looks for what lies beside it."""
        for folder in ("bin", "lib/pkgconfig"):
            (self.prefix / folder).mkdir(parents=True)
        shutil.copy(BUILD / "weir", self.prefix / "bin")
        (self.prefix / "include").symlink_to(TOP / "src/include")
        for path in (BUILD / "lib/weir", *BUILD.glob(".libs/*.so*")):
            (self.prefix / "lib" / path.name).symlink_to(path)
        description = re.sub(r"(?m)^prefix=.*", f"prefix={self.prefix}", (BUILD / "weir.pc").read_text())
        (self.prefix / "lib/pkgconfig/weir.pc").write_text(description)

    def create_database(self):
        name = f"manual_{secrets.token_hex(4)}"
        psql(f"{POSTGRES}/postgres", f"CREATE DATABASE {name} TEMPLATE template0")
        self.callback(psql, f"{POSTGRES}/postgres", f"DROP DATABASE {name} WITH (FORCE)")
        return f"{POSTGRES}/{name}"

    @functools.cached_property
    def mariadb(self):
        return self.enter_context(mariadb.running(self.mariadb_port))


class Desk(ExitStack):
    """Where one page's examples run: a folder of fresh samples, which is also the home folder."""

    def __init__(self, stage, name):
        super().__init__()
        self.stage, self.folder = stage, stage.folder / name
        samples.write_files(self.folder)
        psql(stage.crm, samples.CRM)
        (self.folder / "docs").symlink_to(TOP / "docs")
        self.sources = {"crm": stage.crm, "shop": "shop.db", "erp": stage.erp, "hr": "hr.db", "exports": "exports/"}
        self.variables = {}
        self.port, first, second = free_port(), free_port(), free_port()
        server = urlsplit(stage.crm)
        self.ports = {self.port, first, second, server.port, urlsplit(H2).port, stage.mariadb_port}
        self.names = {
            # Without NAME=, this database would give the source its own name.
            " postgresql://app@db1/crm": f" crm={stage.crm}",
            "postgresql://app@db1/crm": stage.crm,
            "postgresql://app@db1,db2/crm": f"postgresql://{server.netloc},{HOST}:{server.port}{server.path}",
            "h2://app@db3/erp": stage.erp,
            "Server=db4;Database=erp": f"Server={HOST};Port={stage.mariadb_port};Database=shop",
            "10.0.0.1:5439": f"{HOST}:{first}", "10.0.0.2:5439": f"{HOST}:{second}",
            "10.0.0.9": HOST, "0.0.0.0": HOST, "gateway.example.com": HOST,
            "/usr/local": stage.prefix, "/srv/": f"{self.folder}/",
            **{name: f"{self.folder}{name}" for name in ("/data/", "/etc/", "/var/")}}
        (self.folder / "odbc.ini").write_text(f"[warehouse]\nDriver = PostgreSQL Unicode\nServername = {HOST}\n"
                                              f"Port = {server.port}\nDatabase = {server.path[1:]}\n"
                                              f"Username = {server.username}\n")

    def start_gateway(self):
        """It takes the place of 127.0.0.1:5439."""
        gateway = self.enter_context(Gateway(f"crm={self.stage.crm}", password=PASSWORD))
        self.port = gateway.port
        self.ports.add(gateway.port)
        return gateway

    def localize(self, text):
        """The example, with the stand-ins in place of the manual's hosts, ports and folders."""
        if "Server=db4" in text:
            assert self.stage.mariadb
        names = self.names | {"5439": self.port}
        pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        text = re.sub(pattern, lambda match: str(names[match[0]]), text)
        refuse_strangers(text, self.ports, self.stage.folder)
        return text

    def environment(self):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PG", "WEIR_"))}
        prefix = self.stage.prefix
        return inherited | {name: str(value) for name, value in dict(
            PATH=f"{prefix}/bin:{os.environ['PATH']}:/usr/sbin", LD_LIBRARY_PATH=prefix / "lib",
            PKG_CONFIG_PATH=prefix / "lib/pkgconfig", HOME=self.folder, ODBCINI=self.folder / "odbc.ini",
            PGHOST=HOST, PGPORT=self.port, PGPASSWORD=PASSWORD, WEIR_PASSWORD=PASSWORD, CRM_PASSWORD="trusted",
            ERP_PASSWORD=mariadb.PASSWORD, TEST_PORT=self.port, TEST_FLAGS=self.stage.flags,
            TEST_RUNTIME=self.stage.runtime, **self.variables).items()}

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")

    def shell(self, script):
        """Its exit status, and all that it printed."""
        prelude = shlex.quote(str(Path(__file__).with_name("prelude.sh")))
        result = subprocess.run(["timeout", "600", "bash", "-c", f". {prelude}\n{script}"], cwd=self.folder,
                                env=self.environment(), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, encoding="utf-8")
        return result.returncode, result.stdout
