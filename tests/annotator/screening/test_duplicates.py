"""Which records are one paper, and what people can do about it."""

from tests.annotator.transfers.files import imported


def test_a_second_library_that_counts_from_one_loses_no_record(search, admin):
    imported(admin, "id,title,authors,year\n1,Sleep after night shifts,Quill A,2019\n")
    second = imported(admin, "id,title,authors,year\n1,Salt in school meals,Brindle B,2020\n")

    assert second["documents"] == 1
    assert [key[0] for key in admin.export()] == ["1", "1"]
