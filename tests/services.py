"""Throwaway PostgreSQL, PgBouncer, Redis and nginx servers on loopback.

`python -m tests.services COMMAND...` runs a command with DATABASE_URL and REDIS_URL set to new ones.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import psycopg

from tests.basics import free_port, require_program, wait_for


def family(process):
    """The process and all that it has started."""
    try:
        parent = psutil.Process(process.pid)
        return [parent, *parent.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def kill_family(process):
    """kill -9, as a power cut would."""
    for member in family(process) if process.poll() is None else []:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()


class Service:
    user = None

    def __enter__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="gainsay-service-"))
        self.process = None
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, user=self.user, stdout=log, stderr=log
            )
        wait_for(self.is_up)

    def stop(self):
        if self.process:
            kill_family(self.process)

    def is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Redis(Service):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [
            require_program("redis-server"),
            "--bind",
            "127.0.0.1",
            "--port",
            str(self.port),
            "--save",
            "",
        ]


class SecureRedis(Redis):
    """Its certificate is its own making, and is for the address 127.0.0.1 alone."""

    def prepare(self):
        subject = ["-subj", "/CN=tests", "-addext", "subjectAltName=IP:127.0.0.1"]
        request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key", "-out", "certificate"]
        command = [require_program("openssl"), *request, *subject]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def command(self):
        files = ["--tls-cert-file", "certificate", "--tls-key-file", "key", "--tls-auth-clients", "no"]
        return [*super().command(), "--port", "0", "--tls-port", str(self.port), *files]


class Postgres(Service):
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    databases = 0

    def program(self, name):
        return require_program(name, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))

    def prepare(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        options = ["--username=gainsay", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"]
        command = [self.program("initdb"), *options, "data"]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self):
        return [self.program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]

    def address(self, database):
        return f"postgresql://gainsay@127.0.0.1:{self.port}/{database}"

    def is_up(self):
        with suppress(psycopg.OperationalError):
            return super().is_up() and psycopg.connect(self.address("postgres")).close() is None
        return False

    def __exit__(self, *_):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGQUIT)  # Unlike a kill, this frees its shared memory.
            self.process.wait()
        super().__exit__()

    def new_database(self):
        """Its address."""
        self.databases += 1
        with psycopg.connect(self.address("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE gainsay{self.databases}")
        return self.address(f"gainsay{self.databases}")


class PgBouncer(Service):
    """In transaction mode. It takes its connections in turn, so that state left in one soon shows."""

    user = Postgres.user

    def __init__(self, postgres):
        self.postgres = postgres

    def command(self):
        self.folder.chmod(0o755)
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.postgres.port} user=gainsay\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\nserver_round_robin = 1\n"
        )
        return [require_program("pgbouncer", ["/usr/sbin"]), "pgbouncer.ini"]

    def new_database(self):
        """Its address through the pool, which already holds three connections to it."""
        address = self.postgres.new_database().replace(f":{self.postgres.port}/", f":{self.port}/")
        with ExitStack() as stack:
            for _ in range(3):
                stack.enter_context(psycopg.connect(address)).execute("SELECT 1")
        return address


class Nginx(Service):
    """The plainest proxy there is: it rewrites no path, and passes on not even the Host header."""

    def __init__(self, upstream):
        self.upstream = upstream

    def command(self):
        temporary = "".join(
            f"{kind}_temp_path .; " for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (self.folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {} "
            f"http {{ access_log off; {temporary} "
            f"server {{ listen 127.0.0.1:{self.port}; "
            f"location /gainsay {{ proxy_pass {self.upstream}; }} }} }}"
        )
        return [
            require_program("nginx", ["/usr/sbin"]),
            "-p",
            self.folder,
            "-c",
            "nginx.conf",
            "-e",
            "stderr",
        ]


if __name__ == "__main__":
    with Postgres() as postgres, Redis() as redis:
        team = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
        sys.exit(subprocess.run(sys.argv[1:], env=os.environ | team).returncode)
