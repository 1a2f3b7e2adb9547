"""Gainsay, Label Studio and ASReview LAB at the same jobs, one after another, each on its default server."""

import csv
import io
import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from benchmarks.harness.basics import PASSWORD, chosen_encoder, free_port, json_lines
from benchmarks.harness.browser import Pace, key_to_next, kilobytes, seconds_to_show, window
from benchmarks.harness.cases import read_rows
from benchmarks.harness.measuring import seconds_of
from benchmarks.harness.server import NO_BLIND_CARDS, Server

Figures = dict[str, float]

FIRST_START, RESTART, IMPORT, RANK = (
    "First start, s",
    "Restart, s",
    "Import, s",
    "First ranking of one label, s",
)
NEXT, NEXT_BUSY = "Key to next document, median ms", "The same while retraining"
WEIGHT, DASHBOARD, EXPORT = "Review page, first visit, kB", "Dashboard, median ms", "Export as CSV, s"
ROWS = (FIRST_START, RESTART, IMPORT, RANK, NEXT, NEXT_BUSY, WEIGHT, DASHBOARD, EXPORT)


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 240
    while True:
        with suppress(httpx.TransportError):
            if condition():
                return
        assert time.monotonic() < deadline, "Waited in vain."
        time.sleep(0.05)


def median_ms(seconds: list[float]) -> float:
    return statistics.median(seconds) * 1000


@contextmanager
def started_twice(
    command: list, environment: dict, folder: Path, ready: str, figures: Figures, pace: Pace
) -> Iterator[None]:
    """Times the first start and a restart, and leaves the server running."""
    folder.mkdir(exist_ok=True)
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with httpx.Client(timeout=60, follow_redirects=True) as probe:
        for name in (FIRST_START, RESTART):
            server = subprocess.Popen(
                command, env=os.environ | environment, cwd=folder, start_new_session=True, **quiet
            )
            try:
                figures[name] = seconds_of(lambda: until(lambda: probe.get(ready).is_success))
                if name == RESTART:
                    time.sleep(4 * pace.pause)  # What it still loads is not held against the next job.
                    yield
            finally:
                print(folder.name, figures, file=sys.stderr)
                os.killpg(server.pid, signal.SIGTERM)
                with suppress(subprocess.TimeoutExpired):
                    server.wait(2)
                server.kill()  # ASReview can hang as it shuts down.
                server.wait()
                time.sleep(1)


def screening_table(rows: list[dict]) -> str:
    """The job that ASReview can do: one label, here "has any label", known for five and five documents."""
    known = {
        id(row): int(has)
        for has in (True, False)
        for row in [r for r in rows if bool(r["labels"]) == has][:5]
    }
    table = io.StringIO()
    lines = ([*row["text"].partition("\n")[::2], known.get(id(row), "")] for row in rows)
    csv.writer(table).writerows([["title", "abstract", "included"], *lines])
    return table.getvalue()


def time_gainsay(rows: list[dict], folder: Path, pace: Pace) -> Figures:
    """With its default settings, so the corpus is being embedded in the background from its import on."""
    figures: Figures = {}
    server = Server(folder, [Path(sys.executable).with_name("gainsay")], GAINSAY_EMBEDDINGS=chosen_encoder())
    command = [*server.command, "serve", "--port", str(server.port)]
    with started_twice(command, server.environment, folder, f"{server.url}/health", figures, pace):
        server.add_people(["admin"])
        api = server.api()

        def upload(name: str, content: bytes, purpose: str) -> tuple[int, float, float]:
            project = api.post("/projects", json={"name": name, "purpose": purpose} | NO_BLIND_CARDS).json()[
                "id"
            ]
            root = f"/projects/{project}"

            def send() -> None:
                api.post(f"{root}/imports", files={"file": (name, content)}).raise_for_status()
                until(lambda: api.get(root).json()["documents"])

            times = (
                seconds_of(send),
                seconds_of(lambda: until(lambda: api.get(root).json()["state"] == "ready")),
            )
            server.await_all_but_embedding(project)
            return project, *times

        project, _, figures[RANK] = upload("screening.csv", screening_table(rows).encode(), "find")
        api.delete(f"/projects/{project}", params={"name": "screening.csv"}).raise_for_status()
        time.sleep(4 * pace.pause)  # Its removal is not held against the next import.
        to_review = [row | {"labels": None} if row["split"] == "test" else row for row in rows]
        project, figures[IMPORT], _ = upload("corpus.jsonl", json_lines(to_review), "label")
        root = f"/projects/{project}"
        figures[EXPORT] = seconds_of(
            lambda: api.get(f"{root}/export", params={"format": "csv"}).raise_for_status()
        )

        with window() as page:
            page.goto(f"{server.url}{root}/review")
            page.get_by_label("Username").fill("admin")
            page.get_by_label("Password").fill(PASSWORD)
            page.context.new_cdp_session(page).send("Network.clearBrowserCache")
            page.keyboard.press("Enter")
            page.locator("[data-document-id]").wait_for()
            figures[WEIGHT] = kilobytes(page)
            figures[NEXT] = median_ms(key_to_next(page, "Enter", ["#text", "#document-name"], pace))
            with retraining(api, root):
                figures[NEXT_BUSY] = median_ms(key_to_next(page, "Enter", ["#text", "#document-name"], pace))
            server.await_all_but_embedding(project)
            figures[DASHBOARD] = median_ms(
                seconds_to_show(page, f"{server.url}{root}/dashboard", ".chart svg", pace)
            )
        last = api.get(root).json()
        print("At the end:", {key: last[key] for key in ("encoder_in_use", "activities")}, file=sys.stderr)
    return figures


@contextmanager
def retraining(api: httpx.Client, root: str) -> Iterator[None]:
    """Changes a setting whenever the model is ready, so that one is always being trained."""
    done = threading.Event()

    def keep_busy() -> None:
        while not done.is_set():
            if (project := api.get(root).json())["state"] == "ready":
                api.patch(root, json={"beta": project["beta"] + 0.001}).raise_for_status()
            done.wait(0.5)

    thread = threading.Thread(target=keep_busy)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def time_asreview(program: Path, rows: list[dict], folder: Path, pace: Pace) -> Figures:
    figures: Figures = {}
    port = free_port()
    base = f"http://localhost:{port}"  # Its pages call this name.
    command = [
        program,
        "lab",
        "--no-browser",
        "--skip-update-check",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    environment = {
        "ASREVIEW_PATH": str(folder),
        "ASREVIEW_LAB_TASK_MANAGER_HOST": "127.0.0.1",
        "ASREVIEW_LAB_TASK_MANAGER_PORT": str(free_port()),
    }
    with started_twice(command, environment, folder, f"http://127.0.0.1:{port}", figures, pace):
        api = httpx.Client(base_url=f"http://127.0.0.1:{port}/api/projects", timeout=900)
        files, began = {"file": ("screening.csv", screening_table(rows))}, time.perf_counter()
        project = api.post("/create", data={"mode": "oracle"}, files=files).raise_for_status().json()["id"]
        figures[IMPORT] = time.perf_counter() - began

        def rank() -> None:
            api.put(
                f"/{project}/review", data={"status": "review", "trigger_model": "true"}
            ).raise_for_status()
            until(lambda: api.get(f"/{project}/get_record").json()["result"] or time.sleep(0.2))

        figures[RANK] = seconds_of(rank)
        everything = {"format": "csv", "collections": ["relevant", "not_seen", "irrelevant"]}
        figures[EXPORT] = seconds_of(
            lambda: api.get(f"/{project}/export_dataset", params=everything).raise_for_status()
        )
        with window() as page:
            card = '[aria-label="record title abstract"]'
            page.goto(f"{base}/reviews/{project}/reviewer")
            page.locator(card).wait_for()
            figures[WEIGHT] = kilobytes(page)
            figures[NEXT] = median_ms(key_to_next(page, "r", [card], pace))
            time.sleep(10)  # It retrains after each answer.
            figures[DASHBOARD] = median_ms(
                seconds_to_show(page, f"{base}/reviews/{project}", ".MuiPieArc-root", pace)
            )
    return figures


def time_label_studio(program: Path, rows: list[dict], folder: Path, pace: Pace) -> Figures:
    figures: Figures = {}
    port = free_port()
    base = f"http://127.0.0.1:{port}"
    command = [program, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
    environment = {
        "LABEL_STUDIO_BASE_DATA_DIR": str(folder),
        "XDG_CONFIG_HOME": str(folder),
        "FEATURE_FLAGS_OFFLINE": "true",
        **dict.fromkeys(("COLLECT_ANALYTICS", "LATEST_VERSION_CHECK"), "false"),
        **dict.fromkeys(("SENTRY_DSN", "FRONTEND_SENTRY_DSN"), ""),
    }
    with started_twice(command, environment, folder, base, figures, pace):
        api = httpx.Client(base_url=base, timeout=900)
        api.get("/user/signup/")
        account = {
            "email": "admin@example.org",
            "password": PASSWORD,
            "how_find_us": "Other",
            "elaborate": "-",
        }
        api.post("/user/signup/", data=account | {"csrfmiddlewaretoken": api.cookies["csrftoken"]})
        api.headers["X-CSRFToken"] = api.cookies["csrftoken"]

        choices = "".join(
            f'<Choice value="{name}"/>' for name in sorted({n for row in rows for n in row["labels"]})
        )
        widget = (
            f'<Choices name="labels" toName="text" choice="multiple" showInline="true">{choices}</Choices>'
        )
        settings = {
            "title": "Corpus",
            "label_config": f'<View><Text name="text" value="$text"/>{widget}</View>',
        }
        project = api.post("/api/projects/", json=settings).raise_for_status().json()["id"]
        root = f"/api/projects/{project}"

        # It has no model, so the corpus's labels stand in for one's predictions.
        def task(row: dict) -> dict:
            ticks = {
                "from_name": "labels",
                "to_name": "text",
                "type": "choices",
                "value": {"choices": row["labels"]},
            }
            prediction = {"model_version": "given", "result": [ticks] if row["labels"] else []}
            return {"data": {"text": row["text"]}, "predictions": [prediction]}

        files = {"file": ("tasks.json", json.dumps(list(map(task, rows))))}
        figures[IMPORT] = seconds_of(lambda: api.post(f"{root}/import", files=files).raise_for_status())
        api.patch(root, json={"model_version": "given", "show_collab_predictions": True}).raise_for_status()
        everything = {"exportType": "CSV", "download_all_tasks": "true"}
        figures[EXPORT] = seconds_of(lambda: api.get(f"{root}/export", params=everything).raise_for_status())
        with window() as page:
            page.context.add_cookies(
                [{"name": name, "value": value, "url": base} for name, value in api.cookies.items()]
            )
            page.goto(f"{base}/projects/{project}/data")
            page.get_by_text("Label All Tasks").click()
            shown = [".lsf-htx-richtext", ".lsf-current-task__task-id"]
            page.locator(shown[0]).wait_for()
            figures[WEIGHT] = kilobytes(page)
            figures[NEXT] = median_ms(key_to_next(page, "Control+Enter", shown, pace))
    return figures


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path, help="a .jsonl.gz with a split on each row")
    parser.add_argument("--asreview", type=Path, help="the path of its command")
    parser.add_argument("--label-studio", type=Path, help="the path of its command")
    parser.add_argument("--hurry", action="store_true", help="time each thing once, with no pauses")


def run(args: Namespace) -> None:
    rows, pace = read_rows(args.corpus), Pace(1, 1, 0) if args.hurry else Pace()
    with tempfile.TemporaryDirectory() as scratch:
        tools = {"Gainsay": time_gainsay(rows, Path(scratch, "gainsay"), pace)}
        if args.asreview:
            tools["ASReview"] = time_asreview(args.asreview, rows, Path(scratch, "asreview"), pace)
        if args.label_studio:
            folder = Path(scratch, "label-studio")
            tools["Label Studio"] = time_label_studio(args.label_studio, rows, folder, pace)
    print(f"\n| {len(rows):,} documents | {' | '.join(tools)} |\n|---|{'--:|' * len(tools)}")
    for row in ROWS:
        cells = (
            f"{found[row]:,.{2 if found[row] < 10 else 0}f}" if row in found else "–"
            for found in tools.values()
        )
        print(f"| {row} | {' | '.join(cells)} |")
    print(f"\nLoad average at the end: {os.getloadavg()[0]:.1f}")
