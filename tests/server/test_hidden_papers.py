"""The papers that release 0.2.0 took for duplicates come back. `releases/record_duplicates.py` hid them."""

from benchmarks.harness.server import Server
from tests.server.test_earlier_releases import read, unpack

PROJECT = "/projects/1"


def papers(server, api):
    """By first author: the start of the text, and the decision."""
    assert server.settled(1)["problems"] == []
    rows = [row for row in read(api, f"{PROJECT}/export") if not row.get("duplicate_of")]
    assert all(row["text"].startswith(row["title"]) for row in rows)
    return sorted((row["authors"], row["decision"]) for row in rows)


def test_the_upgrade_parts_them_reopens_the_stop_and_tells_the_lead(tmp_path):
    recorded = unpack("0.2.0-duplicates", tmp_path)
    assert (recorded["screening"]["may_stop"], recorded["flow"]["duplicates"]) == (True, 6)
    server = Server(tmp_path / "data")
    server.tokens["admin"] = recorded["token"]
    with server, server.api() as api:
        decided = [("Quill", "included"), *((name, "excluded") for name in ("Fenn", "Hale", "Thorn", "Vale"))]
        unseen = [(name, "undecided") for name in ("Brindle", "Marsh", "Reed", "Stone", "Wren")]
        assert papers(server, api) == sorted(decided + unseen)
        flow, now = read(api, f"{PROJECT}/prisma")["flow"], read(api, f"{PROJECT}/screening")
        assert [flow[name] for name in ("identified", "duplicates", "screened", "not_read")] == [11, 1, 5, 5]
        assert (now["may_stop"], now["unread"]) == (False, 5)
        assert "lost.csv is missing" in now["warnings"][0]
        assert "5 unread records" in now["warnings"][1]
        assert api.post(f"{PROJECT}/next").json()["id"] in [
            row["id"] for row in read(api, f"{PROJECT}/export?scope=waiting")
        ]

        # The true duplicate is still a row of its original, and a lead can part that too.
        [naps] = [row["id"] for row in read(api, f"{PROJECT}/export") if row["authors"] == "Fenn"]
        api.post(f"{PROJECT}/imports", files={"file": ("lost.csv", recorded["files"]["lost.csv"])})
        api.post(f"{PROJECT}/duplicates/separate", json={"id": naps}).raise_for_status()
        assert papers(server, api) == sorted([*decided, *unseen, ("Fenn", "undecided")])
        assert "lost.csv" not in str(read(api, f"{PROJECT}/screening")["warnings"])
    assert "Traceback" not in server.log.read_text()
