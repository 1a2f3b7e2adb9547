import pytest

from corpus.formats import load, sample


def test_annotators_who_agree_give_an_example_and_those_who_differ_a_suggestion(saved):
    table = "id,text,label,coder\n1,A,x,p\n2,B,x,p\n3,C,,p\n1,A,x,q\n2,B,x;y,q\n3,C,,q\n"

    records, bad_rows = load(saved(table))

    assert bad_rows == []
    assert [(record.id, record.labels, record.suggestions) for record in records] == [
        ("1", ("x",), None),
        ("2", None, {"x": 1, "y": 0.5}),
        ("3", None, None),
    ]
    assert records[0].metadata == {"coder": "p; q"}


def test_annotators_rows_are_matched_by_text_when_there_is_no_id(saved, documents):
    assert documents(saved("text,label,annotator\nA,x,p\nA,x,q\n")) == [(None, "A", ("x",))]


def test_equal_texts_with_no_id_or_annotator_stay_separate(saved):
    first, second = load(saved("text,label\nA,x\nA,y\n"))[0]

    assert (first.labels, second.labels) == (("x",), ("y",))
    assert second.key == f"{first.key}-2"


def test_one_label_a_row_can_be_chosen(saved, documents):
    assert documents(saved("id,text,label\n1,A,x\n1,A,y\n"), repeats_are="parts") == [("1", "A", ("x", "y"))]


def test_one_id_for_two_texts_is_explained(saved):
    (record,), (bad,) = load(saved("id,text,label\n1,A,x\n1,B,y\n"))

    assert (record.text, record.labels, bad.line) == ("A", ("x",), 3)
    assert "different text on line 2" in bad.cause


@pytest.mark.parametrize("column", ["question", "Item", "month"])
def test_the_same_id_with_another_question_is_another_document(saved, column):
    rows = "1,a,Good,x\n1,b,Slow,y\n2,a,Nothing,x\n2,b,Nothing,y\n2,b,Nothing,y\n"

    records, bad_rows = load(saved(f"id,{column},text,label\n{rows}"))

    found = [(record.key, record.labels, record.repeats) for record in records]
    assert found == [("1", ("x",), ()), ("1~2", ("y",), ()), ("2", ("x",), ()), ("2~2", ("y",), (6,))]
    assert not bad_rows


def test_one_stray_text_does_not_part_votes_by_their_times(saved):
    votes = "".join(f"{n // 2},Text {n // 2},x,{n}\n" for n in range(20))

    records, bad_rows = load(saved(f"id,text,label,time\n{votes}3,Another,x,99\n"))

    assert (len(records), len(bad_rows)) == (10, 1)


def test_a_repeat_past_the_sampled_rows_is_found(saved, monkeypatch):
    monkeypatch.setattr(sample, "CELLS", 4)

    records, _ = load(saved("id,text\n1,A\n2,B\n3,C\n4,D\n5,E\n1,A\n"))

    assert [record.repeats for record in records] == [(7,), (), (), (), ()]
