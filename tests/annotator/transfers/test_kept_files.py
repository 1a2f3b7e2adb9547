"""A kept upload that is no longer as it came."""

import hashlib
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from corpus.models import Import
from tests.annotator.transfers.files import csv_rows, imported, send
from tests.support import run_jobs, signed_in

FILE = b"id,text,label\n1,Wheat,grain\n2,Profit,earn\n"
HARMS = {
    "cut short": lambda path: path.write_bytes(FILE[:28]),
    "altered": lambda path: path.write_bytes(FILE.replace(b"Wheat", b"Wheel")),
    "missing": Path.unlink,
}


def harm(kind):
    HARMS[kind](Path(Import.objects.earliest("pk").file.path))


def is_explained(message, kind):
    cause = "is missing" if kind == "missing" else "is damaged"
    return f"file.csv {cause}" in message and "Upload the same file again" in message


@pytest.mark.parametrize("kind", ["cut short", "altered"])
def test_it_is_not_given_back(api, kind):
    address = f"/imports/{imported(api, FILE)['id']}/export"
    assert len(csv_rows(api.get(address))) == 3

    harm(kind)

    assert api.get(address).status_code == 422
    assert is_explained(api.get(address).json()["detail"], kind)


@pytest.mark.parametrize("kind", HARMS)
def test_it_is_not_imported(api, kind):
    started = send(api, FILE).json()

    harm(kind)
    run_jobs(may_fail=True)

    assert is_explained(api.get(f"/imports/{started['id']}").json()["error"], kind)
    assert api.export() == {}


@pytest.mark.parametrize("kind", HARMS)
def test_its_preview_says_so_and_can_be_discarded(people, project, kind):
    page = signed_in(people.admin)
    address = page.post(f"/projects/{project.pk}/imports", {"file": SimpleUploadedFile("file.csv", FILE)}).url

    harm(kind)

    shown = page.get(address)
    assert is_explained(shown.text, kind)
    page.post(f"{address}/undo", {"seen": shown.context["seen"]})
    assert not project.imports.exists()


@pytest.mark.parametrize("kind", HARMS)
def test_the_same_file_mends_it(api, kind):
    outcome = imported(api, FILE)
    whole = csv_rows(api.get(f"/imports/{outcome['id']}/export"))
    harm(kind)

    assert imported(api, FILE) == outcome
    assert csv_rows(api.get(f"/imports/{outcome['id']}/export")) == whole


def test_an_unchanged_file_is_not_read_through_again_at_each_look(api, monkeypatch):
    address = f"/imports/{imported(api, FILE)['id']}/export"
    monkeypatch.delattr(hashlib, "file_digest")

    assert len(csv_rows(api.get(address))) == 3


def test_one_with_no_checksum_is_read_as_it_is(api):
    address = f"/imports/{imported(api, FILE)['id']}/export"
    Import.objects.update(checksum="")

    assert len(csv_rows(api.get(address))) == 3
