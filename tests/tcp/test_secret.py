"""The test calls rank 0 of its own job, and claims to be rank 1. Only the secret gets it in."""

import base64
import contextlib
import hmac
import socket
import struct
import subprocess

from support import TESTS
from support.processes import HANG, descendants, finish, run

MESSAGE = struct.pack("=QIIQii", 0, 0, 5 << 8, 0, 1, 7) + b"hello"
FAREWELL = struct.pack("=QIIQQ", 0, 0, 3, 0, 0)
POSITION = struct.pack("=QQ", 100, 0)


def receive(connection, size):
    with connection.makefile("rb") as stream:
        received = stream.read(size)
    assert len(received) == size
    return received


class Job:
    def __init__(self, keel, port):
        """Tests run side by side, so each has its own ports, below those that the system picks."""
        self.port = port
        program = keel.compile(TESTS / "tcp/listener.c", "-lkeel-runtime")
        settings = ["transport=tcp", f"transport.tcp.ports={port}-{port + 1}", "log=debug"]
        self.process = keel.start_job(2, program, settings=settings, stdin=subprocess.PIPE)

        number, secret = self.process.stdout.readline().split()
        self.secret = bytes.fromhex(secret)
        self.hello = b"keeltc01" + struct.pack("=QQii", int(number), int(number), 1, 0) + bytes(16)

    def messages(self):
        print(file=self.process.stdin, flush=True)
        return int(self.process.stdout.readline())

    @contextlib.contextmanager
    def call(self):
        """A connection on which the hello has been answered, and that challenge."""
        with socket.create_connection(("127.0.0.1", self.port), timeout=HANG) as connection:
            connection.sendall(self.hello)
            yield connection, receive(connection, 48)

    def proof(self, challenge, secret):
        return hmac.digest(secret, b"\0" + self.hello + challenge[:16], "sha512")[:32] + POSITION


def test_no_byte_gets_in_without_the_secret(keel):
    job = Job(keel, 20400)
    with job.call() as (_, challenge):
        earlier = job.proof(challenge, job.secret)

    nearly = job.secret[:-1] + bytes([job.secret[-1] ^ 1])
    for answer in [
        lambda challenge: b"",
        lambda challenge: job.proof(challenge, bytes(32)),
        lambda challenge: job.proof(challenge, nearly),
        lambda challenge: challenge[16:] + POSITION,
        lambda challenge: earlier,
    ]:
        with job.call() as (connection, challenge), contextlib.suppress(ConnectionResetError):
            connection.sendall(answer(challenge) + MESSAGE + FAREWELL)
            assert connection.recv(1) == b""
    assert job.messages() == 0

    # The same bytes do get in with it, so they were not refused for any other fault.
    with job.call() as (connection, challenge):
        connection.sendall(job.proof(challenge, job.secret) + MESSAGE + FAREWELL)
        receive(connection, len(POSITION + FAREWELL))  # the verdict and an acknowledgement
        assert job.messages() == 1


def test_the_secret_is_in_no_command_line_log_or_challenge(keel):
    job = Job(keel, 20410)
    files = [f"/proc/{pid}/{name}" for pid in descendants() for name in ("cmdline", "environ")]
    with job.call() as (_, challenge):
        seen = challenge + run("cat", *files, text=False).stdout

    result = finish(job.process, "")
    seen += result.stderr.encode()
    assert result.returncode == 0 and b"transport-tcp.so" in seen and b"KEEL_RANK=1" in seen

    hexadecimal = job.secret.hex().encode()
    for form in (job.secret, hexadecimal, hexadecimal.upper(), base64.b64encode(job.secret)):
        assert form[:16] not in seen
