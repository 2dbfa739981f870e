"""A client of PostgreSQL's protocol that sends exactly what it is told to, right or wrong."""

import hashlib
import hmac
import socket
import struct
from base64 import b64decode, b64encode

HOST = "127.0.0.1"
PASSWORD = "sluice gate"
PATIENCE_SECONDS = 60
VERSION_3 = 3 << 16
CANCEL_REQUEST, TLS_REQUEST, GSS_REQUEST = 80877102, 80877103, 80877104


def int16(number):
    return struct.pack("!h", number)


def int32(number):
    return struct.pack("!i", number)


def string(text):
    return (text.encode() if isinstance(text, str) else text) + b"\0"


def value(data):
    return int32(-1) if data is None else int32(len(data)) + data


def counted(encode, items):
    return int16(len(items)) + b"".join(map(encode, items))


def message(kind, *fields):
    body = b"".join(fields)
    return kind.encode() + int32(len(body) + 4) + body


def startup(version=VERSION_3, **parameters):
    pairs = {"user": "weir", "database": "weir"} | parameters
    return message("", int32(version), *(string(name) + string(text) for name, text in pairs.items()), b"\0")


def query(sql):
    return message("Q", string(sql))


def parse(sql, name="", types=()):
    return message("P", string(name), string(sql), counted(int32, types))


def bind(*values, portal="", name="", formats=(), results=()):
    return message("B", string(portal), string(name), counted(int16, formats), counted(value, values),
                   counted(int16, results))


def describe(kind, name=""):
    return message("D", kind.encode(), string(name))


def execute(portal="", limit=0):
    return message("E", string(portal), int32(limit))


def close(kind, name=""):
    return message("C", kind.encode(), string(name))


def run(sql):
    return parse(sql) + bind() + execute()


SYNC, FLUSH = message("S"), message("H")


def read_row(body):
    cells, at = [], 2
    while at < len(body):
        length, = struct.unpack_from("!i", body, at)
        cells.append(None if length < 0 else body[at + 4:at + 4 + length])
        at += 4 + max(length, 0)
    return tuple(cells)


def read_columns(body):
    """Each as (name, table, position, type, length, modifier, format)."""
    columns, rest = [], body[2:]
    while rest:
        name, rest = rest.split(b"\0", 1)
        columns.append((name.decode(), *struct.unpack("!IhIhih", rest[:18])))
        rest = rest[18:]
    return columns


def read_report(body):
    return {field[0]: field[1:] for field in body.decode().split("\0") if field}


class Replies:
    """What the server sent. `status` is that of ReadyForQuery, or None if there was none."""

    def __init__(self, messages):
        self.messages = messages
        self.kinds = "".join(kind for kind, _ in messages)
        self.rows = [read_row(body) for body in self.bodies("D")]
        self.tags = [body[:-1].decode() for body in self.bodies("C")]
        self.error = next(map(read_report, self.bodies("E")), {})
        self.settings = dict(body.decode().split("\0")[:2] for body in self.bodies("S"))
        self.status = next((body.decode() for body in self.bodies("Z")), None)

    def bodies(self, wanted):
        return [body for kind, body in self.messages if kind == wanted]


class Client:
    def __init__(self, port):
        self.port = port
        self.socket = socket.create_connection((HOST, port), PATIENCE_SECONDS)
        self.stream = self.socket.makefile("rb")

    def close(self):
        self.stream.close()
        self.socket.close()

    def send(self, *messages):
        self.socket.sendall(b"".join(messages))

    def receive(self, until="Z"):
        """Up to a message of one of these kinds, or the end of the stream."""
        messages = []
        while header := self.stream.read(5):
            kind, length = struct.unpack("!ci", header)
            messages.append((kind.decode(), self.stream.read(length - 4)))
            if kind.decode() in until:
                break
        return Replies(messages)

    def ask(self, *messages, until="Z"):
        self.send(*messages)
        return self.receive(until)

    def query(self, sql):
        return self.ask(query(sql))

    def ask_to_encrypt(self, code):
        self.send(message("", int32(code)))
        return self.stream.read(1)

    def start_tls(self, context):
        assert self.ask_to_encrypt(TLS_REQUEST) == b"S"
        self.stream.close()
        self.socket = context.wrap_socket(self.socket, server_hostname="localhost")
        self.stream = self.socket.makefile("rb")

    def start_scram(self, first=b"n,,n=,r=nonce", mechanism="SCRAM-SHA-256"):
        return self.ask(message("p", string(mechanism), value(first)), until="R")

    def finish_scram(self, challenge, password=PASSWORD, binding=b"n,,"):
        fields = dict(field.split(b"=", 1) for field in challenge.split(b","))
        salted = hashlib.pbkdf2_hmac("sha256", password.encode(), b64decode(fields[b"s"]), int(fields[b"i"]))
        key = hmac.digest(salted, b"Client Key", "sha256")
        last = b"c=" + b64encode(binding) + b",r=" + fields[b"r"]
        signature = hmac.digest(hashlib.sha256(key).digest(), b",".join([b"n=,r=nonce", challenge, last]), "sha256")
        return self.ask(message("p", last, b",p=", b64encode(bytes(a ^ b for a, b in zip(key, signature)))))

    def log_in(self, password=PASSWORD, **parameters):
        self.opening = self.ask(startup(**parameters), until="R")
        self.challenge = self.start_scram().bodies("R")[0][4:]
        replies = self.finish_scram(self.challenge, password)
        self.key = b"".join(replies.bodies("K"))
        return replies

    def cancel(self, key=None):
        """Returns once the server has dealt with the request."""
        with socket.create_connection((HOST, self.port), PATIENCE_SECONDS) as other:
            other.sendall(message("", int32(CANCEL_REQUEST), key or self.key))
            assert other.recv(1) == b""
