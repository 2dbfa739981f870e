"""The manual's examples that need Trino. tests/docs runs the others."""

import sys
import unittest
from pathlib import Path

import cluster
from servers import HOST
from support import shared_cluster

sys.path.append(str(Path(__file__).resolve().parents[1] / "docs"))
import manual  # noqa: E402
import runners  # noqa: E402
import samples  # noqa: E402
from stage import Desk, Stage, psql  # noqa: E402


@unittest.skipUnless(cluster.HOME, "WEIR_TEST_TRINO_HOME names no Trino")
class ManualTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.trino = shared_cluster()
        cls.stage = cls.enterClassContext(Stage())

    def desk(self, page):
        desk = self.enterContext(Desk(self.stage, page))
        desk.ports |= {self.trino.port, self.trino.tls_port}
        desk.write("trino.pem", self.trino.certificate.read_text())
        desk.variables["TRINO_PASSWORD"] = cluster.PASSWORD
        desk.names |= {"trino1:8080": f"{HOST}:{self.trino.port}", "trino.example.com:443/iceberg/sales":
                       f"{HOST}:{self.trino.tls_port}/iceberg/sales?sslrootcert={desk.folder}/trino.pem"}
        return desk

    def run_page(self, desk, page):
        blocks = filter(manual.needs_trino, manual.blocks(manual.TOP / "docs" / page))
        return "".join(runners.run(desk, block) for block in blocks if block.kind not in runners.NOT_EXAMPLES)

    def test_the_source(self):
        """The memory connector holds the tables, as Hive's and Iceberg's need a metastore."""
        for catalog in ("hive", "iceberg"):
            self.enterContext(self.trino.catalog(catalog, "memory", {}))
        for table, count in (("hive.web.clicks", 12), ("hive.logs.errors", 3), ("iceberg.sales.orders", 1)):
            self.trino.query(f"CREATE SCHEMA {table.rpartition('.')[0]}")
            self.trino.query(f"CREATE TABLE {table} AS SELECT * FROM UNNEST(sequence(1, {count})) AS t (id)")
        self.assertRegex(self.run_page(self.desk("trino.md"), "trino.md"), r"(?s) 12\n.* 3\n")

    def test_offloading(self):
        desk = self.desk("scaling.md")
        desk.sources["shop"] = self.stage.create_database()
        psql(desk.sources["shop"], samples.SHOP_ORDERS)
        for name in ("crm", "shop"):
            self.enterContext(self.trino.postgres_catalog(name, desk.sources[name]))
        self.assertIn("Remote Scan on cluster", self.run_page(desk, "scaling.md"))
