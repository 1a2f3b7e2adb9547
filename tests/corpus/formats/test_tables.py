import gzip
import io

import pytest
import xlsxwriter

from corpus.formats import FormatError, Layout, load, read, recognise

CLEAN = 'id,text,labels\n007,"Café, open\nlate",food;hours\n8,Shut,\n9,Soup,food\n'
EXPECTED = [("007", "Café, open\nlate", ("food", "hours")), ("8", "Shut", None), ("9", "Soup", ("food",))]
SAVED_AS = {
    "clean": CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons": 'ID;Text;Labels\n007;"Café, open\nlate";"food;hours"\n8;Shut;\n9;Soup;food\n',
    "stated delimiter": 'sep=|\nid|text|labels\n007|"Café, open\nlate"|food;hours\n8|Shut|\n9|Soup|food\n',
    "tabs": 'id\ttext\tlabels\n007\t"Café, open\nlate"\tfood|hours\n8\tShut\n9\tSoup\tfood\n',
    "title": "Title,Menu notes,\nExported in March\n,,\n" + CLEAN,
    "empty rows": CLEAN.replace("8,", "\n,,\n8,") + ",,\n\n",
    "joined files": CLEAN.replace("9,", "\ufeffid,text,labels\n9,"),
    "spaces": ' Id , TEXT , Labels\n007 , "Café, open\nlate", food ; hours\n8, Shut ,NA\n9,Soup,food\n',
    "commas": CLEAN.replace("food;hours", '"food, hours"'),
    "python list": CLEAN.replace("food;hours", "\"['food', 'hours']\""),
    "numpy array": CLEAN.replace("food;hours", "['food' 'hours']"),
    "another spelling": CLEAN.replace("Soup,food", "Soup,Food."),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_csv_reads_the_same_however_it_was_saved(saved, documents, way):
    assert documents(saved(SAVED_AS[way])) == EXPECTED


@pytest.mark.parametrize(
    ("table", "labels"),
    [
        ("text,grain,earn\nA,1,0\nB,0,0\nC,,\n", [("grain",), (), None]),
        ("text,label_grain,label_earn\nA,yes,TRUE\nB,no,1.0\n", [("grain", "earn"), ("earn",)]),
        ("text,Topic,Sentiment\nA,food;hours,good\nB,,bad\n", [
            ("Topic/food", "Topic/hours", "Sentiment/good"), ("Sentiment/bad",)
        ]),
        ("text,Code 1,Code 2\nA,price,staff\nB,staff,\n", [("price", "staff"), ("staff",)]),
        ('text,category\nA,"Food, drink"\nB,Travel\n', [("Food, drink",), ("Travel",)]),
        ("text,labels\nA,a / b\nB,a\nC,b\n", [("a", "b"), ("a",), ("b",)]),
        ("text,labels\nA,Topic/a\nB,Topic\nC,a\n", [("Topic/a",), ("Topic",), ("a",)]),
        ("text,labels\nA,a;b\nB,None\nC,none\nD,\n", [("a", "b"), (), (), None]),
        ("text,label\nA,for\nB,none\n", [("for",), ("none",)]),
        ("text,label\nA,0\nB,2\n", [("0",), ("2",)]),
        ("text,region\nA,North\nB,North\n", [None, None]),
    ],
)  # fmt: skip
def test_labels_are_found_in_each_style(saved, documents, table, labels):
    assert [document[2] for document in documents(saved(table))] == labels


def test_an_admin_can_say_that_an_empty_cell_means_none_applies(saved, documents):
    assert documents(saved(CLEAN), empty_means="none")[1] == ("8", "Shut", ())


def test_several_text_columns_are_joined_and_kept(saved):
    (record,), _ = load(saved("Title,Abstract,Year\nOn tides,They turn.,2020\n"))

    assert record.text == "On tides\n\nThey turn."
    assert record.metadata == {"Title": "On tides", "Abstract": "They turn.", "Year": "2020"}


@pytest.mark.parametrize(
    ("table", "chosen", "suggestions"),
    [
        ("text,prediction\nA,a;b\n", {}, ("a", "b")),
        ("text,predicted label,confidence\nA,a,80%\n", {}, {"a": 0.8}),
        ("text,label\nA,a\n", {"labels_are": "suggestions"}, ("a",)),
        ("text;a;b\nA;0,9;0,25\n", {"label_columns": ["a", "b"]}, {"a": 0.9, "b": 0.25}),
    ],
)
def test_a_models_labels_are_suggestions_and_never_examples(saved, table, chosen, suggestions):
    (record,), _ = load(saved(table), **chosen)

    assert (record.labels, record.suggestions) == (None, suggestions)


def test_bad_rows_are_named_by_line_and_the_rest_are_kept(saved):
    table = 'id,text,a,b\n1,"Two\nlines",1,0\n2,,1,0\n3,Rose, fell,1,0\n4,"Open,0,1\n5,"Fine",0,1\n'

    records, bad_rows = load(saved(table + "6,Odd,maybe,1\n7,#NAME?,0,0\n"))

    assert [record.id for record in records] == ["1", "5"]
    causes = {4: "no text", 5: "5 cells", 6: "quoted cell", 8: "“maybe”", 9: "spreadsheet error"}
    assert [row.line for row in bad_rows] == list(causes)
    assert all(causes[row.line] in row.cause for row in bad_rows)


@pytest.mark.parametrize(("encoding", "rows"), [("utf-8", 90_000), ("cp1252", 3_000), ("cp1252", 60_000)])
def test_one_accent_after_much_ascii_is_read(saved, documents, encoding, rows):
    table = "text\n" + "Plain words\n" * rows + "Café crème\n"

    assert documents(saved(table.encode(encoding)))[-1][1] == "Café crème"


def test_a_byte_of_another_encoding_late_in_a_file_is_not_misread(saved):
    records, (bad,) = load(saved(b"id,text\n" + b",Plain words\n" * 90_000 + b"2,Caf\xe9\n"))

    assert (len(records), bad.line) == (90_000, 90_002)
    assert "encoding" in bad.cause


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Цены на пшеницу выросли"),
        ("cp932", "小麦の価格は上昇しました。"),
        ("gb18030", "本周小麦价格上涨。"),
    ],
)
def test_another_scripts_encoding_is_recognised_and_noted(saved, documents, encoding, text):
    path = saved(f"text\n{text}\n".encode(encoding))

    assert documents(path) == [(None, text, None)]
    assert "not UTF-8" in recognise(path).notes[0]


def test_control_characters_do_not_make_a_file_binary(saved, documents):
    assert documents(saved("text\nA\x03\x1b\0é\n")) == [(None, "A\x03\x1bé", None)]


def test_any_encoding_can_be_chosen(saved, documents):
    assert documents(saved("text\nŻółć\n".encode("cp1250")), encoding="cp1250") == [(None, "Żółć", None)]


def test_a_table_without_a_header_loses_no_row(saved, documents):
    path = saved("The soup was cold, again.\nLovely staff.\nWe waited, and waited, and left.\n")

    assert [text for _, text, _ in documents(path)][::2] == [
        "The soup was cold, again.",
        "We waited, and waited, and left.",
    ]
    assert "No header" in recognise(path).notes[0]


@pytest.mark.parametrize(
    ("table", "note"),
    [
        ("id,text,label\n1,Soup,food\n2,Shut\nearly,hours\n", "Line 3 has fewer cells"),
        ("text,label\nToronto,NA\nParis,EU\n", "only “NA” is read as empty"),
        ('text,category\nA,"Food, drink"\n', "“Food, drink” is read as one label"),
        ("good\tNice soup\nbad\tCold bread\ngood\tQuick\n", "No header"),
        ("text,Topic,Urgency\n" + "A,x,high\nB,y,low\n" * 2, "“Topic”, and not from “Urgency”"),
        ("text,labels\nA,a;b\nB,none\n", "only “none” is read as “none applies”"),
        ("text,label\nA,Food / drink\n", "“Food / drink” is read as a group and its label"),
        ("text,a,b\nA,x,\nB,,x\nC,,\n", "Rows with no mark"),
        ("id,text,label\n1,A,x\n1,A,y\n", "Some ids are on several rows"),
    ],
)
def test_an_ambiguous_table_is_never_read_silently(saved, table, note):
    assert note in " ".join(recognise(saved(table)).notes)


def test_a_first_column_that_numbers_the_rows_is_the_id(saved):
    assert recognise(saved("Ticket no.,text\n1,A\n2,B\n")).id_column == "Ticket no."
    assert recognise(saved("Customer no.,text\n1,A\n1,B\n")).id_column == ""


@pytest.mark.parametrize(("cells", "column"), [("F-01 F-02", "Fall"), ("F-01 F-01", ""), ("31 45", "")])
def test_a_first_column_of_serial_codes_is_the_id_under_any_heading(saved, cells, column):
    assert recognise(saved("Fall,text\n{},A\n{},B\n".format(*cells.split()))).id_column == column


def test_our_own_export_has_no_note_on_spellings_as_the_project_settles_them(saved):
    path = saved("id,text,labels,source,reviewed_at\n1,A,late,example,\n2,B,Late,suggestion,\n")

    assert recognise(path).notes == ()


def test_a_quote_in_unquoted_tsv_is_text(saved, documents):
    assert documents(saved('id\ttext\n1\t"No" she said\n')) == [("1", '"No" she said', None)]


def test_a_workbook_is_read_from_the_sheet_with_the_documents(saved, documents):
    table = [["", "Survey"], [], ["", "ID", "Text", "Label"], ["", 7, "Soup", "food"], ["", "007", 1984, 2]]
    path = saved(sheets={"About": [["Coded in March"]], "Data": table})

    assert documents(path) == [("7", "Soup", ("food",)), ("007", "1984", ("2",))]
    assert [record.line for record in load(path)[0]] == [4, 5]
    assert "not “About”" in recognise(path).notes[0]
    with pytest.raises(FormatError, match="About, Data"):
        recognise(path, sheet="Other")


def test_a_label_merged_down_a_column_applies_to_each_row(saved, documents):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        sheet = book.add_worksheet()
        sheet.write_column(1, 1, ["text", "Soup", "Bread", "Shut"])
        sheet.write(1, 2, "label")
        sheet.merge_range(2, 2, 3, 2, "food")

    assert [labels for _, _, labels in documents(saved(data.getvalue()))] == [("food",), ("food",), None]


def test_a_column_that_is_not_there_is_refused_with_those_that_are(saved):
    with pytest.raises(FormatError, match=r"No column is named “body”.*“id”, “text”"):
        recognise(saved(CLEAN), text_columns=["body"])


def test_a_stored_layout_reads_the_same_and_reports_progress(saved):
    path = saved(CLEAN)
    layout = recognise(path)
    fractions = []

    assert Layout.from_json(layout.to_json()) == layout
    assert list(read(path, layout, fractions.append)) == load(path)[0]
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


@pytest.mark.parametrize(
    "above",
    [
        "Coder:,Ann",
        "Coder,Ann",
        "Coder:,Ann,Topic:,Food",
        "Subject:,Spring survey\nRater,Ann\n",
        "Title,Spring survey",
    ],
)
@pytest.mark.parametrize("header", ["No.,Verbatim,Theme", "Nr,Antwort,Code"])
def test_a_caption_above_the_table_is_not_its_header(saved, documents, above, header):
    path = saved(f"{above}\n{header}\n1,Cold soup,food\n2,Shut again,\n3,Slow staff,\n")

    assert documents(path) == [
        ("1", "Cold soup", ("food",)),
        ("2", "Shut again", None),
        ("3", "Slow staff", None),
    ]


@pytest.mark.parametrize("total", [",,2", "Total,,2", ",Total,2", "Grand total,2,2"])
def test_a_total_row_hides_no_id_and_is_no_document(saved, total):
    records, (bad,) = load(saved(f"Case no,Comment,Label\nC1,Cold soup,food\nC2,Shut,hours\n{total}\n"))

    assert ([record.id for record in records], bad.line) == (["C1", "C2"], 4)


@pytest.mark.parametrize(
    "texts", [['"Open quote', "Plain", 'Twelve inches, or 12"'], ['"A" and "B', '"C', "D"]]
)
def test_an_open_quote_in_a_tsv_swallows_no_row(saved, documents, texts):
    found = documents(saved("label\ttext\n" + "".join(f"a\t{text}\n" for text in texts)))

    assert [text for _, text, _ in found] == texts


@pytest.mark.parametrize(
    "lines",
    [
        ["Hi, the soup was cold", "Thanks, all fine", "Lovely", "No; not again, ever"],
        ["We paid 1,200 for it", '"Fresh" it was not', "Never again"],
        ["Will you open on Sundays?", "Is the soup hot, or cold?", "Where are you?"],
    ],
)
def test_sentences_on_lines_are_documents_and_not_a_table(saved, documents, lines):
    assert [text for _, text, _ in documents(saved("\n".join(lines)))] == lines


def test_a_table_without_a_header_joins_its_columns_of_prose(saved, documents):
    path = saved('"3","Soup prices","They rose in March."\n"1","New hours","We shut at five."\n')

    assert documents(path)[0] == (None, "Soup prices\n\nThey rose in March.", None)


def test_a_surveys_long_question_is_a_heading(saved, documents):
    question = "Thinking of your last visit, what is the one thing that we could have done better?"

    assert documents(saved(f'Timestamp,"{question}"\n9:00,Warm the soup\n')) == [
        (None, "Warm the soup", None)
    ]


ANSWERS = ["The soup was cold and late", "You were shut on a Sunday", "We had to ask twice for the bill"]


def table_of(above, row):
    return above + "".join(f"\n{row.format(n=n, text=text)}" for n, text in enumerate(ANSWERS, 1))


@pytest.mark.parametrize(
    ("above", "row"),
    [
        ("Day,Tell us in your own words about the last meal that you had with us", "2026-03-0{n},{text}"),
        ("Day,Bitte begründen Sie Ihre Antwort.", "{n} March 2026,{text}"),
        (",q0001", "{n},{text}"),
        ("What happened?,1,2", "{text},{n},2"),
        ("2025,2026,What happened", "{n},1{n},{text}"),
        ("Case,Website,Story", "C{n},Website,{text}"),
        ("Survey 2026\n\nVerbatim", "{text}"),
        ("Feedback from our guests in the spring\n\nWhat should we change?", "{text}"),
        ("Exported,2026-03-01\n#,Verbatim", "{n},{text}"),
        ("About you,,Your visit,\nNo.,Stars,Verbatim,Spent", "{n},4,{text},9"),
        (
            "StartDate,ResponseId,Q1\nAnfangsdatum,Antwort-ID,Was sollen wir ändern?",
            "2026-03-01,R_{n},{text}",
        ),
        ("Q1,Q2\nHow old are you?,What should we change?", "4{n},{text}"),
        ("RespondentID,Why?,How often?,\n,Open-Ended Response,Weekly,Monthly", "30{n},{text},Weekly,"),
        ("Befragter,Beginn,Warum?,Wie?,\n,,Offene Antwort,Web,Laden", "30{n},1.3.2026,{text},Web,"),
        (
            "PT\tAU\tTI\tID\tUT",
            "J\tAsh, B; Elm, C\t{text}\tHEAT; CLASSIFICATION; PREDICTION; X{n}\tWOS:{n}\t",
        ),
        ("Subject,Your story", "Maths,{text}"),
        ("Título,Resumo,DOI", "{text},,10.1000/{n}"),
    ],
)
def test_only_what_is_below_the_header_is_read(saved, documents, above, row):
    assert [found[1:] for found in documents(saved(table_of(above, row)))] == [(a, None) for a in ANSWERS]


def test_a_further_header_row_is_noted_and_can_be_read_as_a_document(saved, documents):
    path = saved(table_of("Q1,Q2\nnot saying,Why is it so dear?", "4{n},{text}"))

    assert "start at line 3" in recognise(path).notes[0]
    assert documents(path, first_row=2)[0][1] == "Why is it so dear?"


def test_a_surveys_headings_are_skipped_again_where_its_files_were_joined(saved, documents):
    export = "ResponseId,StartDate,Q1\nAntwort-ID,Anfangsdatum,Warum?\n"
    export += '"{""ImportId"":""_recordId""}",x,y\nR_%d,2026-03-01,Zu kalt\n'

    for content in (
        {"content": export % 1 + export % 2},
        {"members": {f"{n}.csv": export % n for n in (1, 2)}},
    ):
        assert documents(saved(**content)) == [("R_1", "Zu kalt", None), ("R_2", "Zu kalt", None)]


def test_a_comment_on_some_rows_is_not_the_text(saved, documents):
    remark = (
        "I could not decide about this one so we spoke of it on Monday and kept the first code that it had"
    )
    path = saved(table_of("unit,passage,comment", "u{n},{text},") + remark)

    assert [text for _, text, _ in documents(path)] == ANSWERS


@pytest.mark.parametrize("above", ["0,1", "1,2", "Canteen survey,Spring term\nRef,What they said"])
def test_headings_may_only_count_the_columns_or_follow_a_title_as_wide(saved, documents, above):
    texts = [*ANSWERS, "Nothing"]
    path = saved("\n".join([above, *(f'P{n},"{text}"' for n, text in enumerate(texts))]))

    assert [text for _, text, _ in documents(path)] == texts


@pytest.mark.parametrize("names", [("Alter", "Warum"), ("soup", "staff")])
def test_a_sheet_that_explains_anothers_columns_or_codes_is_a_codebook(saved, documents, names):
    explained = [
        [name, f"Use {name} for all that a guest has to say of it"] for name in (*names, *"abcdefgh")
    ]
    rows = [[20 + n, text, ("soup", "staff")[n % 2]] for n, text in enumerate(ANSWERS * 2)]
    path = saved(sheets={"A": [["Name", "Inhalt"], *explained], "B": [["Alter", "Warum", "Thema"], *rows]})

    assert [text for _, text, _ in documents(path)] == ANSWERS * 2


@pytest.mark.parametrize("name", ["Codebook", "Sheet1"])
def test_a_codebook_is_not_the_sheet_with_the_documents(saved, documents, name):
    codes = [["Code", "Description"], *([f"c{n}", f"All that is said of our dish {n}"] for n in range(12))]
    path = saved(sheets={name: codes, "Sheet2": [["Why?"], *([text] for text in ANSWERS)]})

    assert [text for _, text, _ in documents(path)] == ANSWERS
