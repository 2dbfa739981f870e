"""A throwaway HAProxy, which is Debian's."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from servers import wait_until

PROGRAM = shutil.which("haproxy", path=f"{os.environ['PATH']}:/usr/sbin")


class HAProxy:
    """It serves the configuration, which must bind to loopback, until it is stopped or its `with` block ends."""

    def __init__(self, configuration, **environment):
        self.configuration, self.environment = configuration, environment

    def __enter__(self):
        self.scratch = tempfile.TemporaryDirectory(prefix="weir-haproxy-")
        folder = Path(self.scratch.name)
        (folder / "haproxy.cfg").write_text(self.configuration)
        with (folder / "log").open("wb") as log:
            self.process = subprocess.Popen([PROGRAM, "-db", "-f", "haproxy.cfg"], cwd=folder,
                                            env=os.environ | self.environment, stdin=subprocess.DEVNULL, stdout=log,
                                            stderr=log)
        return self

    def __exit__(self, *exception):
        self.stop()
        self.scratch.cleanup()

    def stop(self):
        self.process.kill()
        self.process.wait()

    def wait_for(self, condition):
        wait_until(lambda: self.process.poll() is not None or condition())
        assert self.process.poll() is None and condition(), self.log()

    def log(self):
        return Path(self.scratch.name, "log").read_text()

    def wait_for_log(self, pattern):
        self.wait_for(lambda: re.search(pattern, self.log()))
