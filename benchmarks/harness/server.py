"""A real server in a process of its own, driven as its users drive it."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import httpx
import psutil

from benchmarks.harness.basics import PASSWORD, free_port, json_lines, wait_for
from benchmarks.harness.llm_mock import MockLlm
from benchmarks.harness.services import Postgres, Redis, family

SET_UPS = ("sqlite", "postgresql")
EMBEDDING = "Computing embeddings"  # The job's title.
NO_BLIND_CARDS = {"blind_share": 0}  # So that Enter saves every card.
ROLES = {"lead": "lead", "annotator": "annotator", "second": "annotator"}


class Server:
    # Those that it has to itself.
    postgres: Postgres | None = None
    redis: Redis | None = None
    llm: MockLlm | None = None

    def __init__(self, folder, command=(sys.executable, "-m", "annotator"), options=(), **environment):
        self.options = options
        self.folder, self.command, self.port = folder, list(command), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith(("DATABASE_", "REDIS_", "GAINSAY_"))
        }
        self.environment = {
            **inherited,
            "GAINSAY_DATA": str(folder),
            "GAINSAY_EMBEDDINGS": "off",
            **environment,
        }
        self.log = folder / "serve.log"
        self.tokens = {}

    def __enter__(self):
        self.start()
        try:
            wait_for(self.is_healthy)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(20)

    def start(self):
        self.process = self.spawn("serve", "--port", str(self.port), *self.options)

    def spawn(self, *arguments):
        """A command left running, with its output in the log."""
        with self.log.open("a") as log:
            options = {"env": self.environment, "cwd": self.folder, "stdout": log, "stderr": log}
            return subprocess.Popen([*self.command, *arguments], **options)

    def down(self):
        """What /health names, or None if it does not answer."""
        try:
            with urlopen(f"{self.url}/health", timeout=30) as answer:
                return json.load(answer)["down"]
        except HTTPError as refusal:
            return json.load(refusal)["down"]
        except OSError:
            return None

    def is_healthy(self):
        assert self.process.poll() is None, self.log.read_text()
        return self.down() == []

    def first_link(self):
        """The printed link that creates the first admin."""
        return wait_for(lambda: re.search(r"http://\S+/join/\S+", self.log.read_text()))[0]

    def attempt(self, *arguments, input=None):
        options = {"env": self.environment, "cwd": self.folder, "text": True, "capture_output": True}
        return subprocess.run([*self.command, *map(str, arguments)], input=input, timeout=900, **options)

    def run(self, *arguments, input=None):
        done = self.attempt(*arguments, input=input)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def evaluate(self, expression, imports="pass"):
        """Works it out in a process of its own, on this server's database. Its value must fit in JSON."""
        script = f"from annotator.server.startup import open_database as o; o(); import json; {imports}; "
        command = [sys.executable, "-c", f"{script}print(json.dumps({expression}))"]
        return json.loads(
            subprocess.run(command, env=self.environment, check=True, stdout=subprocess.PIPE).stdout
        )

    def add_programs(self, names):
        """Accounts that have a token and no password, all at once, as a command for each takes a second."""
        if new := [name for name in names if name not in self.tokens]:
            self.tokens |= self.evaluate(
                f"{{name: create_token(add_user(name, None, admin=name == 'admin')) for name in {new}}}",
                "from annotator.teams.accounts import add_user, create_token",
            )

    def add_people(self, names=("admin", *ROLES)):
        self.evaluate(
            f"[add_user(name, {PASSWORD!r}, admin=name == 'admin').pk for name in {list(names)}]",
            "from annotator.teams.accounts import add_user",
        )

    def api(self, name="admin"):
        if name not in self.tokens:
            self.tokens[name] = self.run("token", name).strip()
        headers = {"Authorization": f"Bearer {self.tokens[name]}"}
        return httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=120)

    def new_project(self, rows, members=ROLES, **settings):
        """The id of a project that has these rows and is ready. No card comes blind, unless asked for."""
        with self.api() as api:
            settings = {"name": "Messages"} | NO_BLIND_CARDS | settings
            project = api.post("/projects", json=settings).raise_for_status().json()["id"]
            for user, role in members.items():
                api.post(f"/projects/{project}/members", json={"user": user, "role": role}).raise_for_status()
            api.post(
                f"/projects/{project}/imports",
                files={"file": ("rows.jsonl", json_lines(rows))},
                data={"options": '{"hides_answer_key": true}'},
            ).raise_for_status()
        assert self.settled(project)["state"] == "ready"
        return project

    def settled(self, project, seconds=120):
        """The project's state once the worker has kept up."""
        with self.api() as api:
            return wait_for(
                lambda: (state := api.get(f"/projects/{project}").json())["idle"] and state, seconds
            )

    def processes(self) -> list[psutil.Process]:
        roots = [self, *filter(None, [self.postgres, self.redis])]
        return [member for root in roots for member in family(root.process)]

    def upload(self, path: Path, annotators: Sequence[str] = ()) -> int:
        """A new project's id, as soon as the file has been accepted."""
        with self.api() as api, path.open("rb") as file:
            project = (
                api.post("/projects", json={"name": path.name} | NO_BLIND_CARDS)
                .raise_for_status()
                .json()["id"]
            )
            for name in annotators:
                member = {"user": name, "role": "annotator"}
                api.post(f"/projects/{project}/members", json=member).raise_for_status()
            api.post(f"/projects/{project}/imports", files={"file": file}, timeout=900).raise_for_status()
        return project

    def await_ranking(self, project: int) -> None:
        with self.api() as api:
            while (found := api.get(f"/projects/{project}").json())["state"] != "ready":
                assert found["state"] != "failed", found["problems"]
                time.sleep(0.5)

    def await_all_but_embedding(self, project: int) -> None:
        """Embedding a large corpus goes on in the background for longer than a benchmark can wait."""
        with self.api() as api:

            def has_kept_up() -> bool:
                found = api.get(f"/projects/{project}").json()
                assert not found["problems"], found["problems"]
                doing = {each["title"] for each in found["activities"]}
                return found["idle"] or (found["state"] == "ready" and doing == {EMBEDDING})

            wait_for(has_kept_up, 900)

    def long_jobs(self) -> list[dict]:
        """All that are done, with their times in seconds since the epoch."""
        times = "'start': j.started_at.timestamp(), 'end': j.finished_at.timestamp()"
        fields = f"'kind': j.kind, 'project': j.project_id, 'attempt': j.attempt, {times}"
        jobs = "Job.objects.filter(lane='long', state='done').order_by('pk')"
        return self.evaluate(f"[{{{fields}}} for j in {jobs}]", "from annotator.jobs.models import Job")


@contextmanager
def new_server(set_up: str = "sqlite", encoder: str = "off") -> Iterator[Server]:
    """On throwaway data, and not started yet: enter it to serve. `encoder` is GAINSAY_EMBEDDINGS."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gainsay-benchmark-")))
        server = Server(folder, GAINSAY_EMBEDDINGS=encoder)
        if set_up == "postgresql":
            server.postgres, server.redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
            server.environment |= {
                "DATABASE_URL": server.postgres.new_database(),
                "REDIS_URL": server.redis.url,
            }
        yield server


@contextmanager
def serving(set_up: str = "sqlite", encoder: str = "off", llm: str = "") -> Iterator[Server]:
    """A new server that is up, with the account "admin". `llm` names a mock to give it."""
    with ExitStack() as stack:
        server = stack.enter_context(new_server(set_up, encoder))
        if llm:
            server.llm = stack.enter_context(MockLlm())
            named = {"URL": server.llm.url, "MODEL": llm, "PER_MINUTE": "1000000"}
            server.environment |= {f"GAINSAY_LLM_{name}": value for name, value in named.items()}
        server.tokens["admin"] = server.evaluate(
            f"create_token(add_user('admin', {PASSWORD!r}, admin=True))",
            "from annotator.teams.accounts import add_user, create_token",
        )
        yield stack.enter_context(server)
