#!/usr/bin/python3
"""A throwaway Trino on loopback: a coordinator and a separate worker, from the prefix in WEIR_TEST_TRINO_HOME.

    cluster.py [--alone]

starts one, prints the shell command that lets tests share it, and keeps it up until it is interrupted. With --alone
the coordinator is its own worker, which is quicker.
"""

import hashlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

sys.path.append(str(Path(__file__).resolve().parents[1] / "harness"))
from servers import HOST, free_port  # noqa: E402

HOME = os.environ.get("WEIR_TEST_TRINO_HOME")
PLUGINS = ("postgresql", "memory", "tpch", "password-authenticators")
USER, PASSWORD = "ann", "s3cret/@"
PATIENCE_SECONDS = 600
JAVA_OPTIONS = ("-Xmx1500m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m",
                "-Djdk.attach.allowAttachSelf=true",
                "-Djava.net.preferIPv4Stack=true", "-Duser.timezone=UTC", "-Dfile.encoding=UTF-8")


class TrinoError(Exception):
    pass


class Cluster:
    """A running Trino. Its plain port trusts any user, and its TLS port asks USER for PASSWORD."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.certificate = folder / "certificate.pem"
        self.port, self.tls_port = json.loads((folder / "ports.json").read_text())

    def uri(self, path: str = "") -> str:
        return f"trino://{USER}@{HOST}:{self.port}/{path}"

    def query(self, sql: str) -> list[list]:
        """The rows of a statement that goes straight to Trino."""
        http, rows = HTTPConnection(HOST, self.port, timeout=PATIENCE_SECONDS), []
        try:
            http.request("POST", "/v1/statement", sql.encode(), {"X-Trino-User": USER})
            while True:
                reply = http.getresponse()
                if reply.status != 200:
                    raise TrinoError(f"HTTP status {reply.status}")
                page = json.load(reply)
                if "error" in page:
                    raise TrinoError(page["error"]["message"])
                rows += page.get("data", [])
                if "nextUri" not in page:
                    return rows
                http.request("GET", urlsplit(page["nextUri"]).path)
        finally:
            http.close()

    @contextmanager
    def catalog(self, name: str, connector: str, properties: dict[str, str]) -> Iterator[None]:
        listed = ", ".join(f"\"{key}\" = '{value}'" for key, value in properties.items())
        self.query(f"CREATE CATALOG {name} USING {connector}" + (f" WITH ({listed})" if listed else ""))
        try:
            yield
        finally:
            self.query(f"DROP CATALOG {name}")

    def postgres_catalog(self, name: str, uri: str):
        parts = urlsplit(uri)
        return self.catalog(name, "postgresql", {
            "connection-url": f"jdbc:postgresql://{parts.hostname}:{parts.port}{parts.path}",
            "connection-user": parts.username})

    def has_nodes(self, count: int) -> bool:
        try:
            return self.query("SELECT count(*) FROM system.runtime.nodes WHERE state = 'active'") == [[count]]
        except (OSError, TrinoError):
            return False


def write_properties(path: Path, properties: dict[str, object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))


def prepare(folder: Path) -> Cluster:
    (folder / "plugin").mkdir()
    for plugin in PLUGINS:  # the others would take most of the time that it needs to start
        (folder / "plugin" / plugin).symlink_to(Path(HOME, "opt/trino-server/plugin", plugin))
    (folder / "ports.json").write_text(json.dumps([free_port(), free_port()]))
    cluster = Cluster(folder)
    key = subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "-", "-out",
                          cluster.certificate, "-subj", "/CN=trino", "-addext", f"subjectAltName=IP:{HOST}"],
                         check=True, capture_output=True).stdout
    (folder / "keystore.pem").write_bytes(key + cluster.certificate.read_bytes())
    salt = os.urandom(8)
    digest = hashlib.pbkdf2_hmac("sha1", PASSWORD.encode(), salt, 1000)
    (folder / "passwords").write_text(f"{USER}:1000:{salt.hex()}:{digest.hex()}\n")
    write_properties(folder / "coordinator/etc/password-authenticator.properties",
                     {"password-authenticator.name": "file", "file.password-file": folder / "passwords"})
    return cluster


@contextmanager
def node(cluster: Cluster, name: str, properties: dict[str, object]) -> Iterator[subprocess.Popen]:
    folder = cluster.folder / name
    write_properties(folder / "etc/config.properties", {
        "node.environment": "test", "node.id": name, "node.bind-ip": HOST, "node.internal-address": HOST,
        "node.external-address": HOST, "discovery.uri": f"http://{HOST}:{cluster.port}",
        "internal-communication.shared-secret": cluster.folder.name, "catalog.management": "dynamic",
        "http-server.log.enabled": "false", "plugin.dir": cluster.folder / "plugin", "task.concurrency": 1,
        **properties})
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(
            [f"{HOME}/bin/java", *JAVA_OPTIONS, f"-Djava.io.tmpdir={folder}", "-Dconfig=etc/config.properties",
             "-cp", f"{HOME}/opt/trino-server/lib/*", "io.trino.server.TrinoServer"],
            cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def wait_for_nodes(cluster: Cluster, nodes: dict[str, subprocess.Popen]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        logs = {name: (cluster.folder / name / "log").read_text(errors="replace") for name in nodes}
        if all("SERVER STARTED" in log for log in logs.values()) and cluster.has_nodes(len(nodes)):
            return
        for name, process in nodes.items():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Trino's {name} did not start:\n{logs[name][-3000:]}")
        time.sleep(0.5)


@contextmanager
def running(is_alone: bool = False) -> Iterator[Cluster]:
    """The cluster that WEIR_TEST_TRINO names, or else a new one."""
    if "WEIR_TEST_TRINO" in os.environ:
        yield Cluster(Path(os.environ["WEIR_TEST_TRINO"]))
        return
    with ExitStack() as stack:
        cluster = prepare(Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="weir-trino-"))))
        coordinator = {
            "coordinator": "true", "node-scheduler.include-coordinator": str(is_alone), "catalog.store": "memory",
            "web-ui.enabled": "false", "http-server.http.port": cluster.port, "http-server.https.enabled": "true",
            "http-server.https.port": cluster.tls_port,
            "http-server.https.keystore.path": cluster.folder / "keystore.pem",
            "http-server.authentication.type": "PASSWORD",
            "http-server.authentication.allow-insecure-over-http": "true"}
        worker = {"coordinator": "false", "http-server.http.port": free_port()}
        nodes = {"coordinator": coordinator} | ({} if is_alone else {"worker": worker})
        wait_for_nodes(cluster, {name: stack.enter_context(node(cluster, name, nodes[name])) for name in nodes})
        yield cluster


def main() -> int:
    if sys.argv[1:] not in ([], ["--alone"]) or HOME is None:
        print(__doc__, file=sys.stderr)
        return 2
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: sys.exit(0))
    with running(is_alone=len(sys.argv) > 1) as cluster:
        print(f"export WEIR_TEST_TRINO={cluster.folder}", flush=True)
        signal.pause()
    return 0


if __name__ == "__main__":
    sys.exit(main())
