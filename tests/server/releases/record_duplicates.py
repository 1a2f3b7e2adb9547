"""Makes `0.2.0-duplicates.tar.xz`: the data folder of a screening in which that release hid papers.

All of it is synthetic, and its token opens nothing else. Run this in a checkout of commit 00a0bf2:

    PYTHONPATH=. python PATH/TO/record_duplicates.py
"""

# ruff: noqa: E402, I001

import json
import os
import tarfile
import tempfile
from pathlib import Path

folder = Path(tempfile.mkdtemp())
os.environ |= {"GAINSAY_DATA": str(folder / "data"), "GAINSAY_EMBEDDINGS": "off"}

from annotator.server.startup import open_database

open_database()
from annotator.projects.setup import create_project
from annotator.teams.accounts import add_user, create_token
from django.db import connection
from tests.annotator.transfers.files import imported
from tests.support import PASSWORD, Api, run_jobs

SUPPLEMENT, HEEL = "10.5555/supplement", "Management of chronic heel pain"
NURSES, SALT, KNEES = (
    "Sleep after night shifts in nurses",
    "Salt in school meals",
    "Knee pain in club cyclists",
)


def row(title, author, page, doi="", *, has_abstract=True):
    abstract = f"{title}, again: {title.lower()}, as {author} saw it in {page} volunteers." * has_abstract
    return f'"{title}","{abstract}",{author},2020,Meetings,{page},{doi}'


def sheet(*rows, more=""):
    return "\n".join([f"title,abstract,authors,year,journal,pages,doi{more}", *rows])


admin = add_user("admin", PASSWORD, admin=True)
project = create_project(admin, "Hidden papers", purpose="find", guidelines="Sleep")
api = Api(admin, project)
naps = row("Naps and recall in adults", "Fenn", 7, "10.5555/naps")
files = {
    # Two abstracts share a DOI in one file, and two papers a title.
    "first.csv": sheet(
        row(NURSES, "Quill", 10, SUPPLEMENT),
        row("Dreams of pilots on leave", "Reed", 55, SUPPLEMENT),
        row(HEEL, "Stone", 3, has_abstract=False),
        row(HEEL, "Thorn", 80, has_abstract=False),
        naps,
        row("Coffee before exams", "Hale", 20, "10.5555/second"),
    ),
    # One has the DOI of another paper, and one is a true duplicate.
    "second.csv": sheet(f"{row(SALT, 'Brindle', 41, SUPPLEMENT)},s1", f"{naps},s2", more=",id"),
    # Its rows were made one as it was read, and the second was never stored.
    "decided.csv": sheet(
        *(
            f"{row(HEEL, who, n, '10.5555/heel', has_abstract=False)},{said}"
            for who, n, said in [("Vale", 5, 0), ("Wren", 66, "")]
        ),
        more=",included",
    ),
    "lost.csv": sheet(row(KNEES, "Marsh", 72, "10.5555/second")),
}
for name, content in files.items():
    assert imported(api, content, name=name)["state"] == "done"
read = []
while (served := api.post("/next")).status_code == 200:
    read.append(served.json())
    api.post("/reviews", id=read[-1]["id"], labels=["relevant"] * read[-1]["text"].startswith(NURSES))
run_jobs()
known = {"token": create_token(admin), "read": read, "screening": api.get("/screening").json()}
known |= {"flow": api.get("/prisma").json()["flow"], "files": files}
lost = project.imports.get(file_name="lost.csv")
Path(lost.file.path).unlink()
(folder / "answers.json").write_text(json.dumps(known, indent=1))
connection.cursor().execute("VACUUM")
connection.close()


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


with tarfile.open(Path(__file__).with_name("0.2.0-duplicates.tar.xz"), "w:xz") as archive:
    for path in ["data/gainsay.sqlite3", "data/files", "answers.json"]:
        archive.add(folder / path, path, filter=anonymous)
