"""A loopback proxy in front of a server, which can lose or hold back what passes through it."""

import select
import socket
import struct
import threading
from contextlib import suppress

from own_servers import HOST


class Proxy:
    """A fault is set by an attribute. A cut strikes once."""

    def __init__(self, server_port):
        self.server_port = server_port
        self.cut_after = None  # bytes of answers
        self.cut_answer_to = None  # the request that has these bytes gets through, and its answer does not
        self.cuts_politely = False  # as if the server had finished, rather than by a reset
        self.is_frozen = False
        self.era = self.accepted = 0

    def __enter__(self):
        self.listener = socket.create_server((HOST, 0))
        self.port = self.listener.getsockname()[1]
        self.is_closed = False
        self.thawed = threading.Condition()
        threading.Thread(target=self.accept, daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.is_closed = True
        self.thaw()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def forget_connections(self):
        """As a firewall does: nobody is told until they next send."""
        self.era += 1

    def thaw(self):
        with self.thawed:
            self.is_frozen = False
            self.thawed.notify_all()

    def accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self.serve, args=(self.listener.accept()[0],), daemon=True).start()
                self.accepted += 1

    def serve(self, client):
        with suppress(OSError), client, socket.create_connection((HOST, self.server_port)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.relay(client, server)
            if not self.cuts_politely:
                client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def relay(self, client, server):
        era, is_doomed = self.era, False
        ends = select.poll()
        for end in (client, server):
            ends.register(end, select.POLLIN)
        while True:
            sender = client if ends.poll()[0][0] == client.fileno() else server
            data = sender.recv(65536)
            server.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
            with self.thawed:
                self.thawed.wait_for(lambda: not self.is_frozen)
            if not data and sender is server:
                client.shutdown(socket.SHUT_WR)
                client.recv(1)
            if not data or self.is_closed or era != self.era or (is_doomed and sender is server):
                return
            if sender is client:
                if self.cut_answer_to is not None and self.cut_answer_to in data:
                    self.cut_answer_to, is_doomed = None, True
                server.sendall(data)
            elif self.cut_after is not None and self.cut_after <= len(data):
                rest, self.cut_after = data[:self.cut_after], None
                client.sendall(rest)
                return
            else:
                if self.cut_after is not None:
                    self.cut_after -= len(data)
                client.sendall(data)
