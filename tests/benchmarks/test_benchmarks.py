"""Every benchmark runs, at a tiny size. What it prints must have its figures; their values mean nothing."""

import gzip
import importlib
import os
import random
import re
from contextlib import nullcontext
from pathlib import Path

import pytest

from benchmarks.__main__ import NAMES, main
from benchmarks.harness.basics import json_lines
from benchmarks.harness.server import serving
from benchmarks.many_labels import generate
from ranking import constants
from tests.ranking.test_encoder_files import WORDS, make_encoder
from tests.ranking.topics import topic_texts
from tests.test_private_names import foreign_names

ROOT = Path(__file__).parents[2]
# A command, in which ~ is the folder of corpora, and what it must print. `#` stands for a number.
RUNS = {
    "arrivals --documents 500 --seconds 2": r"Imports ranked: median # ms.*\(n = 2\)",
    "audits ~ topics:30:micro --size 40 --repeats 4 --draws 20": r"\| topics \| macro \| # \| #% ",
    "encoder ~ embed topics --texts 104 --saves 2": r"#% are embedded.*Ratio of the p95s: #",
    "encoder ~ predict topics --texts 39 --saves 2": r"from the file: True.*beside batches: median #",
    "estimates ~ topics:30:micro": r"mean, #, #, #, #",
    "estimates ~ topics:few2:macro --sentence": r"all, [1-9], #, #, #",
    "growth --sizes 170 --hurry --only web": r"Ranking \| #.*~/labels/themes` \| #.*~/prisma` \| #",
    "growth --sizes 400 --only commands": r"gainsay predict[^|]*\| #",
    "growth --sizes 250 --only library": r"`audit\(200\)` \| #",
    "joint_effort ~ sweep topics:60": r"Useful R.*#",
    "joint_effort ~ contest topics:60": r"topics:60 +one +100 +#",
    "joint_effort ~ profit topics:60": r"topics:60 +5 +5 +#%",
    "joint_effort ~ live topics:60": r"topics:60 +# +#% +# +#%",
    "joint_effort ~ questions topics:60": r"topics:60\n +\w.*#",
    "keys ~/llm_stance.jsonl.gz --documents 12": r"list +saved as in the key: 12 of 12.*Lists take # of",
    "kills --kills 1 --rows 200": r"1 kills.*Nothing was lost",
    "llm start ~/llm_stance.jsonl.gz chatgpt --reviews 40": r"covered #%.*naive Bayes, the curve begins at #",
    "llm ask ~/llm_stance.jsonl.gz chatgpt --reviews 1": r"33 asked, 0 reviews: F1 #.*The LLM alone.*F1 #",
    "many_labels --labels 20 --examples 40 --documents 20": r"20 labels, 60 texts: # s",
    "million --documents 120 --examples 20 --small 60 --rounds 2": r"dashboard, 120 documents: median #",
    "peers ~/topics.jsonl.gz --hurry": r"Key to next document, median ms \| #.*Export as CSV, s \| #",
    "people ~/llm_stance.jsonl.gz --careless 1 --careful 0 --reviews 50": r"careless \| 0 \| .*Named: # of 1",
    "platforms --pythons 3.11": r"Windows, x64, Python 3.11. Pins: installs\. Package: installs",
    "pools --pools ours --jobs 1": r"ours: a job starts in # s.*goes on",
    "priors ~ --only banking77 llm_stance --seeds 1": r"MANY_LABELS = \{.*#.*TRUST = \{.*#.*PICKED_APART = #",
    "references --records 60": r"synthetic \| 6\d \| # \| # \| 0 \|.*# s until",
    "screening ~/topics.jsonl.gz --seeds 1": r"all hidden \{'runs': 1.0.*'sure_recall': #",
    "shares ~ llm_stance:llm=chatgpt:micro llm_stance:llm:micro": r"overall\t#\t#.*difference\t1\t#",
    "stalls --rows 40 --savers 1 --longest 100": r"send known +#.*The longest of # saves took # s",
    "team --annotators 2 --documents 20 --pause 0.05 --through screen": r"median #.*lost: 0; 18 reviewed",
    "themes ~ topics": r'"themes": #, "nmi ours": #',
}


def topic_rows(single_choice):
    rows = zip(*topic_texts(160, single_choice=single_choice), strict=True)
    return [
        {"id": f"d{n}", "text": text, "labels": sorted(labels), "split": "train" if n < 60 else "test"}
        for n, (text, labels) in enumerate(rows)
    ]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Synthetic corpora, two of them under the names of real ones, with an encoder and a stand-in for uv."""
    folder, draw = tmp_path_factory.mktemp("benchmarks"), random.Random(0)
    answered = topic_rows(single_choice=True)
    for row in answered:
        row["suggested"] = {
            model: row["labels"] if draw.random() < 0.8 else ["metal"] for model in ("chatgpt", "flan-ul2")
        }
    corpora = {
        "topics": topic_rows(False),
        "llm_stance": answered,
        "banking77": generate(100, 100, 15, False),
    }
    for name, rows in corpora.items():
        for row in rows:
            row["text"] += " " + " ".join(draw.choices(WORDS, k=3))  # The only ones that the encoder knows.
        (folder / f"{name}.jsonl.gz").write_bytes(gzip.compress(json_lines(rows)))
    (folder / "encoder").mkdir()
    make_encoder(folder / "encoder")
    (folder / "uv").write_text("#!/bin/sh\nsed 's/[<>].*/==1/'\n")
    (folder / "uv").chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GAINSAY_EMBEDDINGS", str(folder / "encoder"))
        patch.setenv("GAINSAY_CACHE", str(folder / "cache"))
        patch.setenv("PATH", str(folder), prepend=os.pathsep)
        yield folder


@pytest.fixture(scope="module")
def server(folder):
    with serving(encoder=str(folder / "encoder"), llm="chatgpt") as server:
        yield server


@pytest.mark.parametrize("command", RUNS)
def test_it_runs_and_prints_its_figures(command, folder, request, monkeypatch, capfd):
    words = [word.replace("~", str(folder)) for word in command.split()]
    benchmark = importlib.import_module(f"benchmarks.{words[0]}")
    if hasattr(benchmark, "serving"):
        shared = nullcontext(request.getfixturevalue("server"))
        monkeypatch.setattr(benchmark, "serving", lambda *_, **__: shared)
    for name in filter(str.isupper, vars(constants)):  # Fitting them must not change them for other tests.
        monkeypatch.setattr(constants, name, getattr(constants, name))
    status = main(words)
    printed = capfd.readouterr().out
    assert re.search(RUNS[command].replace("#", r"-?\d[\d,.]*"), printed, re.DOTALL), printed
    assert status == 0 or words[0] == "arrivals", printed  # Its only fault is to be slow.


def test_each_is_run_above_and_named_in_the_evidence_which_names_no_other():
    pages = "".join(page.read_text() for page in ROOT.glob("docs/evidence/*.md"))
    assert {command.split()[0] for command in RUNS} == set(NAMES)
    assert set(re.findall(r"python -m benchmarks[ .]([a-z_.]+)", pages)) == set(NAMES)


def test_none_uses_the_tests_or_a_private_name():
    sources = {path: path.read_text() for path in ROOT.glob("benchmarks/**/*.py")}
    assert [path for path, text in sources.items() if re.search(r"(from|import) tests\b", text)] == []
    assert {path: names for path, text in sources.items() if (names := foreign_names(text))} == {}
