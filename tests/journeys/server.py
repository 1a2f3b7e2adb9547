"""A real server in a process of its own, driven as its users drive it."""

import json
import os
import re
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import urlopen

import httpx

from tests.basics import PASSWORD, free_port, json_lines, wait_for

ROLES = {"lead": "lead", "annotator": "annotator", "second": "annotator"}


class Server:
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
        self.tokens |= self.evaluate(
            f"{{name: create_token(add_user(name, None, admin=name == 'admin')) for name in {list(names)}}}",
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
        """The id of a project that has these rows and is ready."""
        with self.api() as api:
            project = (
                api.post("/projects", json={"name": "Messages", **settings}).raise_for_status().json()["id"]
            )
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
