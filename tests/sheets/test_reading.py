from datetime import date, datetime, time

import pytest

from duepost.schemas.imports import MAX_ROWS
from duepost.sheets.rows import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, BadFile
from tests.sheets.files import planned, requests, with_parts, xlsx

CLEAN = 'Text,Posting Time\n"Café, it’s\nopen",2027-03-14 09:00\n'
POST = {"text": "Café, it’s\nopen", "scheduled_at": "2027-03-14T13:00:00Z"}
NINE = datetime(2027, 3, 14, 9)


@pytest.mark.parametrize(
    "file",
    [
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32")),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        'Text;Posting Time\n"Café, it’s\nopen";14.03.2027 09:00',
        'TEXT\tposting_time\n"Café, it’s\nopen"\t3/14/27 9:00\n',
        'sep=~\nText~Posting Time\n"Café, it’s\nopen"~2027-03-14 09:00\n',
        "Content\n,\n\n" + CLEAN + ",\n \n",
        CLEAN.replace("09:00", "09:00,"),
        '14.03.2027, 09:00;"Café, it’s\nopen";\n',
        '2027-03-14 09:00\t"Café, it’s\nopen"\n',
        'Date\tText\n2027-03-14 09:00\t"Café, it’s\nopen"\n',
        xlsx(Posts=[["Text", "Date", "Time"], [POST["text"], 46460, 0.375]]),
        CLEAN + "Text,Posting Time\n",
        xlsx(Posts=[["Plan"], [], [None, "Text", "Date"], [None, POST["text"], NINE]]),
        xlsx(Posts=[["Text", "Date", "Time"], [POST["text"], NINE.date(), time(9)]]),
        xlsx(Help=[["Text", "What to say"], ["Hi"]], Posts=[[NINE, POST["text"]]]),
        xlsx(Posts=[["Text", "Date"], [POST["text"], datetime(2027, 3, 14, 8, 59, 59, 997000)]]),
    ],
    ids=lambda file: "",
)
def test_a_file_as_people_save_it_gives_the_same_post_and_key(file):
    assert requests(file) == [POST]
    assert planned(file).posts[0].key == planned(CLEAN).posts[0].key


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("✨", "utf-8"), ("Café™ü", "utf-8"), ("£5", "cp1252"), ("naïve – €5", "cp1252")],
)
@pytest.mark.parametrize("rows_before", [0, 2000])
def test_a_few_special_characters_are_decoded_right(text, encoding, rows_before):
    filler = "".join(f"{n} {'bread ' * 30}\n" for n in range(rows_before))
    result = planned(f"text\n{filler}{text}\n".encode(encoding), encoding="cp1252")
    assert result.posts[-1].request["text"] == text
    assert not result.warnings


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    file = 'sep=,\nTitle\n\ntext,date\n"a\nb",\n\nc,soon\n'
    workbook = xlsx(Posts=[["Title"], [], ["text", "date"], ["a\nb"], [], ["c", "soon"]])
    for result in planned(file), planned(workbook):
        assert [post.row for post in result.posts] == [4]
        assert [error.row for error in result.errors] == [6]


@pytest.mark.parametrize("rest", ["next,\n", '"next",\n', "next,\n" * 30_000], ids=len)
def test_an_unclosed_quote_is_refused_at_its_row(rest):
    with pytest.raises(BadFile, match="quote") as refusal:
        planned('text,date\nfine,\n"open,\n' + rest)
    assert refusal.value.row == 3


def test_a_stray_quote_that_swallows_dated_rows_is_pointed_out():
    result = planned('text,date\n"One,2027-03-14 09:00\nA loaf of 12",2027-03-15 09:00\n')
    assert "quote" in result.posts[0].warnings[0]


@pytest.mark.parametrize("row", ["Hello, world,2027-03-14 09:00", "Hello, world,", "Hello"])
def test_a_ragged_row_is_an_error(row):
    result = planned(f"text,date\nfine,\n{row}\n")
    assert [post.row for post in result.posts] == [2]
    assert [(row, "cell(s)" in message) for row, message, _ in result.errors] == [(3, True)]


def test_other_sheets_with_posts_are_named():
    result = planned(xlsx(March=[[NINE, "a"]], April=[[NINE, "b"]]))
    assert [post.request["text"] for post in result.posts] == ["a"]
    assert "April" in result.warnings[0]


def test_midnight_in_a_workbook_is_a_time_of_day():
    file = xlsx(Posts=[["text", "date"], ["a", datetime(2027, 3, 15)]])
    assert requests(file) == [{"text": "a", "scheduled_at": "2027-03-15T04:00:00Z"}]


def test_numbers_in_a_workbook_read_as_they_are_shown():
    assert requests(xlsx(Posts=[["text"], [2027], [1.5]])) == [
        {"text": "2027", "next_slot": True},
        {"text": "1.5", "next_slot": True},
    ]


@pytest.mark.parametrize(
    ("column", "cell", "complaint"),
    [
        ("date", date(2027, 3, 14), "no time of day"),
        ("date", "#REF!", "#REF!"),
        ("date", "=NOW()+1", "no result"),
        ("quote_post_id", 17900000000000001, "quote_post_id"),
    ],
)
def test_a_workbook_cell_that_lost_its_value_is_an_error(column, cell, complaint):
    (error,) = planned(xlsx(Posts=[["text", column], ["a", cell]])).errors
    assert complaint in error.message


@pytest.mark.parametrize(
    ("build", "complaint"),
    [
        (lambda: b"", "empty"),
        (lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not CSV"),
        (lambda: b"a,b\n1,2\n", "No header"),
        (lambda: xlsx(Posts=[["text"]])[:300], "damaged"),
        (lambda: xlsx(Posts=[["text"]]).replace(b"xl/workbook", b"xl/notebook"), "damaged"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
        (lambda: b"x" * (MAX_FILE_BYTES + 1), "larger than"),
        (lambda: b"text\n" + b"a\n" * (MAX_ROWS + 1), "20,000 rows"),
        (lambda: xlsx(Posts=[["text"], {"ZZ": "far"}]), "500 columns"),
        (lambda: xlsx(Posts=[["text"], *[{"SF": "far"}] * 5001]), "cells"),
        (lambda: with_parts(xlsx(Posts=[]), xl__styles=bytes(MAX_UNPACKED_BYTES)), "unpacks"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(build, complaint):
    with pytest.raises(BadFile, match=complaint):
        planned(build())


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_cell_over_the_size_limit_is_told_from_a_broken_quote(separator):
    with pytest.raises(BadFile, match="runs past") as refusal:
        planned(f'text{separator}date\nRye{separator}\n"Spelt\n' + "and more\n" * 20_000)
    assert refusal.value.row == 3
