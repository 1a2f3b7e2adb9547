"""Imports that earlier releases stored, after the migration that restates them."""

from importlib import import_module

from django.apps import apps
from django.core.files.base import ContentFile

from annotator.transfers.imports import start_import
from annotator.transfers.uploads import change_reading, receive_upload
from corpus.models import Import, ImportedRow
from tests.annotator.transfers.files import imported
from tests.support import run_jobs

FILE = b"id,text,ok,guess,p,source\n1,Wheat,1,b,0.3,\n2,Oats,1,,,suggestion\n"
FIRST_RELEASE = {
    "format": "csv",
    "id_column": "id",
    "text_columns": ["text"],
    "label_columns": ["ok"],
    "label_style": "flags",
    "suggestion_column": "guess",
    "confidence_column": "p",
    "columns": ["id", "text", "ok", "guess", "p", "source"],
}


def upgrade(**stored):
    Import.objects.update(**stored)
    import_module("corpus.migrations.0009_stored_layouts").upgrade(apps, None)
    return Import.objects.earliest("pk")


def test_a_layout_of_the_first_release_still_reads_its_file(api, people, project):
    receive_upload(project, people.admin, ContentFile(FILE, "file.csv"))

    start_import(upgrade(layout=FIRST_RELEASE))
    run_jobs()

    first, second = api.export().values()
    assert (first["labels"], first["sources"]) == (["ok"], {"guess": {"b": 0.3}})
    assert second["source"] == "suggestion"


def test_a_choice_under_a_former_name_outlives_the_next(people, project):
    receive_upload(project, people.admin, ContentFile(FILE, "file.csv"))
    upload = upgrade(choices={"suggestion_column": "ok", "confidence_column": ""})

    change_reading(upload, id_column="")

    assert (upload.layout["suggestion_columns"], upload.layout["confidence_columns"]) == (["ok"], [])


def test_only_the_files_that_the_first_release_deleted_are_forgotten(api):
    imported(api, FILE)
    ImportedRow.objects.update(lines="")
    imported(api, FILE + b"3,Rye,0,,,\n")  # It was still a preview then.

    upgrade(layout=FIRST_RELEASE)

    assert [bool(upload.file) for upload in Import.objects.order_by("pk")] == [False, True]
