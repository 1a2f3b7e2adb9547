"""Throwaway PgBouncer, nginx and Redis with TLS on loopback, beside the harness's services.

`python -m tests.services COMMAND...` runs a command with DATABASE_URL and REDIS_URL set to new ones.
"""

import os
import subprocess
import sys
from contextlib import ExitStack

import psycopg

from benchmarks.harness.basics import require_program
from benchmarks.harness.services import Postgres, Redis, Service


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
