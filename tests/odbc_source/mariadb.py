"""A throwaway MariaDB server on a free loopback port."""

import getpass
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager

HOST = "127.0.0.1"
PATIENCE_SECONDS = 60
PASSWORD = "s3cret-word"
# Defaults that would change answers, unless the dialect overrides them.
SQL_MODE = "NO_BACKSLASH_ESCAPES,EMPTY_STRING_IS_NULL,PAD_CHAR_TO_FULL_LENGTH,HIGH_NOT_PRECEDENCE"


@contextmanager
def running(port=None):
    """Yields the connection string of an empty database."""
    with tempfile.TemporaryDirectory(prefix="weir-mariadb-") as folder:
        if port is None:
            with socket.socket() as probe:
                probe.bind((HOST, 0))
                port = probe.getsockname()[1]
        common = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}",
                  "--innodb-log-file-size=4M", "--innodb-flush-method=nosync"]
        subprocess.run(["mariadb-install-db", *common, "--skip-test-db"], check=True, capture_output=True)
        with open(f"{folder}/init.sql", "w") as script:
            script.write(f"CREATE DATABASE shop;\nGRANT ALL ON shop.* TO app@'{HOST}' IDENTIFIED BY '{PASSWORD}';\n")
        server = subprocess.Popen([shutil.which("mariadbd") or "/usr/sbin/mariadbd", *common, f"--port={port}",
                                   f"--bind-address={HOST}", f"--socket={folder}/socket", "--skip-name-resolve",
                                   f"--init-file={folder}/init.sql", f"--sql-mode={SQL_MODE}"],
                                  stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            ping = ["mariadb-admin", "--no-defaults", f"--socket={folder}/socket", "ping"]
            while subprocess.run(ping, capture_output=True).returncode != 0:
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError("MariaDB did not start")
                time.sleep(0.05)
            yield f"Driver=MariaDB Unicode;Server={HOST};Port={port};Database=shop;UID=app;PWD={PASSWORD}"
        finally:
            server.kill()
            server.wait()
