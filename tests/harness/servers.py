#!/usr/bin/python3
"""Throwaway PostgreSQL and H2 servers for the tests, on free loopback ports.

    servers.py start    start them, and print the shell commands that export their URIs
    servers.py stop     stop the servers that `start` left running for this source tree
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

HOST = "127.0.0.1"
POSTGRES_BIN = Path("/usr/lib/postgresql/15/bin")
H2_JAR = "/usr/share/java/h2.jar"
STATE = Path(__file__).resolve().parents[2] / ".test-servers.json"
PATIENCE_SECONDS = 60
# The one role that must give a password, for the tests of logging in.
ACCESS_RULES = "host all guarded 127.0.0.1/32 scram-sha-256\nhost all all 127.0.0.1/32 trust\n"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def wait_until(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


@dataclass
class Servers:
    folder: str
    pids: list[int] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)

    def spawn(self, command: list[str], is_ready: Callable[[], bool], **options: Any) -> None:
        log = Path(self.folder, f"{Path(command[0]).name}.log")
        with log.open("wb") as output:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                       start_new_session=True, **options)
        self.pids.append(process.pid)
        if not wait_until(lambda: process.poll() is not None or is_ready()) or process.poll() is not None:
            raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}")

    def start_postgres(self, *options: str, port: int = 0) -> None:
        """A second start finds the data of the first."""
        owner: dict[str, Any] = {"cwd": self.folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self.folder, "postgres")
            owner["user"] = "postgres"
        data, port = f"{self.folder}/postgres", port or free_port()
        if not Path(data).exists():
            subprocess.run([POSTGRES_BIN / "initdb", "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8",
                            "--no-sync", "--locale=C", "--lc-ctype=C.UTF-8"],
                           check=True, stdout=subprocess.DEVNULL, **owner)
            Path(data, "pg_hba.conf").write_text(ACCESS_RULES)
        probe = [f"{POSTGRES_BIN}/pg_isready", "-q", "-h", HOST, "-p", str(port), "-U", "postgres"]
        self.spawn([f"{POSTGRES_BIN}/postgres", "-D", data, "-h", HOST, "-p", str(port), "-k", "", "--fsync=off",
                    "--jit=off", "--timezone=UTC", *options], lambda: subprocess.run(probe).returncode == 0, **owner)
        self.environment["WEIR_TEST_POSTGRES"] = f"postgresql://postgres@{HOST}:{port}"

    def start_h2(self, port: int = 0) -> None:
        port = port or free_port()
        self.spawn(["java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", f"-Dh2.bindAddress={HOST}",
                    "-Duser.timezone=UTC", "-cp", H2_JAR, "org.h2.tools.Server", "-pg", "-pgPort", str(port),
                    "-baseDir", f"{self.folder}/h2", "-ifNotExists"], lambda: is_listening(port))
        self.environment["WEIR_TEST_H2"] = f"h2://sa:sa@{HOST}:{port}"

    def owns(self, pid: int) -> bool:
        """Whether the process is still one of these servers, as its id may since have gone to another."""
        try:
            return self.folder.encode() in Path(f"/proc/{pid}/cmdline").read_bytes()
        except OSError:
            return False

    def stop(self) -> None:
        for pid in filter(self.owns, self.pids):
            # SIGINT is PostgreSQL's fast shutdown, but a JVM that was started in the background ignores it.
            is_java = H2_JAR.encode() in Path(f"/proc/{pid}/cmdline").read_bytes()
            os.kill(pid, signal.SIGTERM if is_java else signal.SIGINT)
        wait_until(lambda: not any(map(self.owns, self.pids)))
        shutil.rmtree(self.folder, ignore_errors=True)


def start() -> Servers:
    servers = Servers(tempfile.mkdtemp(prefix="weir-servers-"))
    try:
        servers.start_postgres()
        servers.start_h2()
    except BaseException:
        servers.stop()
        raise
    return servers


@contextmanager
def running() -> Iterator[None]:
    """Puts the URIs of a pair of servers in the environment, unless it has them already."""
    if "WEIR_TEST_POSTGRES" in os.environ and "WEIR_TEST_H2" in os.environ:
        yield
        return
    servers = start()
    try:
        os.environ.update(servers.environment)
        yield
    finally:
        servers.stop()


def main() -> int:
    if sys.argv[1:] not in (["start"], ["stop"]):
        print(__doc__, file=sys.stderr)
        return 2
    if STATE.exists():
        Servers(**json.loads(STATE.read_text())).stop()
        STATE.unlink()
    if sys.argv[1] == "start":
        servers = start()
        STATE.write_text(json.dumps(asdict(servers)))
        for name, uri in servers.environment.items():
            print(f"export {name}={uri}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
