"""Random queries with offloading forced, against PostgreSQL. WEIR_TEST_TRINO_QUERIES asks for a longer run."""

import itertools
import os
import sys
from contextlib import closing
from pathlib import Path
from random import Random

from support import PATIENT, POSTGRES, TrinoTest
from protocol import HOST, PASSWORD

sys.path.append(str(Path(__file__).resolve().parents[1] / "generator"))
from choices import Choices  # noqa: E402
from queries import random_query  # noqa: E402
from schema import SOURCES, random_tables  # noqa: E402
from world import Server  # noqa: E402

QUERIES = int(os.environ.get("WEIR_TEST_TRINO_QUERIES", 10))
QUERIES_FOR_EACH_SEED = 100


class GeneratedTest(TrinoTest):
    def trials(self, reference, gateway):
        for seed in itertools.count(1):
            random = Random(seed)
            tables = random_tables(random)
            for table in tables:
                reference.execute("; ".join(table.statements(True)))
            gateway.execute("REFRESH")
            for _ in range(QUERIES_FOR_EACH_SEED):
                query = random_query(Choices(random), tables)
                if not (expected := reference.ask(*query)).sqlstate:
                    yield query, expected

    def test_offloading_changes_no_answer(self):
        """The generator's sources are schemas of the reference database here."""
        name, _ = self.create_database()
        reference = self.enterContext(closing(Server(f"{POSTGRES}/{name}")))
        gateway = self.enterContext(closing(Server(f"postgresql://weir:{PASSWORD}@{HOST}:{self.gateway.port}/weir")))
        gateway.connection.notice_handler = lambda notice: self.notices.append(notice.error_message)
        gateway.execute(f"ATTACH '{self.trino.uri()}' AS cluster WITH ({PATIENT}); SET weir.offload_threshold = 0")
        for source in SOURCES:
            reference.execute(f"SET client_min_messages = error; CREATE SCHEMA {source}")
            gateway.execute(f"""ATTACH '{POSTGRES}/{name}?options=-csearch_path%3D{source}' AS {source}
                WITH (mirror 'cluster.{name}', metadata_ttl '1h')""")
        for query, expected in itertools.islice(self.trials(reference, gateway), QUERIES):
            with self.subTest(query[0]):
                self.notices.clear()
                answer = gateway.ask(*query)
                self.assertEqual((answer, self.notices), (expected, []))
