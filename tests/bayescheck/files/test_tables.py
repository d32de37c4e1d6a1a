import csv
import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

import bayescheck
from bayescheck.files.escaping import csv_text
from tests.helpers import ORDERED_URN, URN, written

ROWS = [
    ["subject", "given", "left", "right", "choice"],
    ["007", "", "on_red", "on_black", "on_black"],
    ["7", "not_yellow", "on_red", "half", "indifferent"],
    ["007", "not_yellow", "half", "on_red", ""],
    ["Zoë", "", "half", "third", "half"],
]
CLEAN = [
    ("007", ["on_black > on_red"], 1),
    ("7", ["on_red ~ half | not_yellow"], 0),
    ("Zoë", ["half > third"], 0),
]
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0]).replace("", None)


def contents(study):
    return [(" ".join(s.group.values()), written(s.family), s.missing) for s in study]


@pytest.fixture
def load(tmp_path):
    def from_text(text, design=ORDERED_URN, encoding="utf-8", **options):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return bayescheck.load_study(design, tmp_path / "t.csv", **options)

    return from_text


def joined(rows, separator=","):
    return "\n".join(separator.join(row) for row in rows) + "\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|", " , "])
def test_separators_and_encodings(load, separator, encoding):
    assert contents(load(joined(ROWS, separator), encoding=encoding)) == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        "Urn study; wave 2, subject pool\n\n" + joined(ROWS),
        "sep=;\r\n" + joined(ROWS, ";").replace("\n", "\r\n"),
        joined(ROWS).replace("\n", "\r"),
        joined(ROWS).replace("half", "ｈａｌｆ").replace("on_red", "on_red."),
        joined(ROWS).replace("\n", ",\n"),
        joined([*ROWS[:2], [""] * 5, [], ROWS[0], *ROWS[2:]]),
        joined([[row[0], *(cell.upper() for cell in row[1:])] for row in ROWS]),
        joined([[cell or "NA" for cell in row] for row in ROWS]),
        joined([[f'"{cell}"' for cell in ["note", *row]] for row in ROWS]),
    ],
)
def test_tables_as_people_save_them(load, text):
    assert contents(load(text)) == CLEAN


def test_rows_are_numbered_as_in_a_spreadsheet(load):
    assert [subject.family[0].row for subject in load("A title\n\n" + joined(ROWS))] == [4, 5, 7]


@pytest.mark.parametrize("suffix", ["xlsx", "dta", "parquet"])
def test_other_formats(tmp_path, suffix):
    path = tmp_path / f"t.{suffix}"
    {
        "xlsx": lambda: FRAME.to_excel(path, index=False, startrow=2, startcol=1),
        "dta": lambda: FRAME.fillna("").to_stata(path, version=118, write_index=False),
        "parquet": lambda: FRAME.to_parquet(path),
    }[suffix]()
    assert contents(bayescheck.load_study(ORDERED_URN, path)) == CLEAN
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(bayescheck.InputError, match="cannot read it as a"):
        bayescheck.load_study(ORDERED_URN, path)


def test_a_merged_cell_holds_for_all_its_rows(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        FRAME.iloc[[1, 3]].to_excel(book, index=False)
        book.sheets["Sheet1"].merge_cells("B2:B3")
    study = bayescheck.load_study(ORDERED_URN, tmp_path / "t.xlsx")
    assert [subject.family[0].given for subject in study] == ["not_yellow", "not_yellow"]


@pytest.mark.parametrize(
    ("cell", "message"),
    [("#REF!", "cell B2: it holds the error"), ('="red"', "cell B2: its formula")],
)
def test_a_cell_that_excel_could_not_work_out_is_not_a_blank(tmp_path, cell, message):
    FRAME.head(1).assign(given=cell).to_excel(tmp_path / "t.xlsx", index=False)
    with pytest.raises(bayescheck.InputError, match=message):
        bayescheck.load_study(ORDERED_URN, tmp_path / "t.xlsx")


def test_one_subject_s_table_may_have_other_ids(load):
    text = "trial_id,model,left,right,choice\n1,m,win,lose,win\n2,m,win,half,win"
    assert [len(subject.family) for subject in load(text)] == [2]
    assert len(load(text.replace("2,m", "2,n"), by="")) == 1


def test_two_sheets_of_answers_are_not_silently_one(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="about")
        FRAME.to_excel(book, sheet_name="wave 1")
        FRAME.tail(1).to_excel(book, sheet_name="wave 2")
    with pytest.raises(bayescheck.InputError, match='"wave 1", "wave 2" all have answers'):
        bayescheck.load_study(ORDERED_URN, tmp_path / "t.xlsx")
    assert (
        contents(bayescheck.load_study(ORDERED_URN, tmp_path / "t.xlsx", sheet="wave 2"))
        == CLEAN[2:]
    )


@pytest.mark.parametrize(
    "table",
    [
        FRAME,
        FRAME.set_index("subject"),
        FRAME.astype("category"),
        pl.from_pandas(FRAME),
        pl.from_pandas(FRAME).lazy(),
        FRAME.to_dict("list"),
        FRAME.to_dict("records"),
    ],
)
def test_frames(table):
    assert contents(bayescheck.load_study(ORDERED_URN, table)) == CLEAN


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, dict])
def test_numbers_in_frames(frame):
    columns = {
        "subject": np.array([1.0]),
        "event": ["red"],
        "probability": np.array([0.1], dtype=np.float32),
    }
    (subject,) = bayescheck.load_study(ORDERED_URN, frame(columns))
    assert (subject.group, str(subject.replies[0].stated)) == ({"subject": "1"}, "1/10")


def test_every_row_form_in_one_table(load):
    text = """left;relation;right;menu;choice;event;probability;list;switch
        on_red;<=;half
        on_red;;half;;right
        ;;;on_red | half | third;half
        ;;;on_red|half|third;third|half
        ;;;;;red;0,4
        ;;;;;yellow;100 %
        on_red;;;;;;;odds;half
    """
    (subject,) = load(text, ORDERED_URN | {"lists": {"odds": ["third", "half", "win"]}})
    assert written(subject.family) == [
        *(
            "half >= on_red",
            "half > on_red",
            "half > on_red",
            "half > third",
            "third ~ half",
            "third > on_red",
        ),
        *("on_red >= 39.5% chance of win", "40.5% chance of win >= on_red"),
        *("bet on yellow >= 99.5% chance of win", "win >= bet on yellow"),
        *("on_red > third", "half > on_red", "win > on_red"),
    ]
    assert [comparison.row for comparison in subject.family] == [
        2,
        3,
        4,
        4,
        5,
        5,
        6,
        6,
        7,
        7,
        8,
        8,
        8,
    ]


def test_weak_choices_and_the_design_s_own_comparisons(load):
    study = load(joined(ROWS[:2]), ORDERED_URN | {"comparisons": ["win > lose"]}, choices="weak")
    assert written(study[0].family) == ["win > lose", "on_black >= on_red"]


def test_acts_and_events_written_out():
    table = [
        {
            "given": '["red", "yellow"]',
            "left": '["win", {"win": 0.1, "lose": 0.9}, "lose"]',
            "right": "half",
            "choice": "left",
        }
    ]
    family = bayescheck.load_study(ORDERED_URN, table)[0].family
    assert str(family.design.act(family[0].left)["black"]["win"]) == "1/10"
    assert family.design.event(family[0].given) == {"red", "yellow"}


def test_amounts_as_spreadsheets_write_them(load):
    design = {"states": ["s"], "outcomes": [2.5, 1000, 2000]}
    assert written(
        load("left;relation;right\n1.000;>;2,50\n2 000,00;>;1000.0\n", design)[0].family
    ) == ["1000 > 2.5", "2000 > 1000"]
    with pytest.raises(bayescheck.InputError, match="either of two outcomes"):
        load("left;relation;right\n1,000;>;2\n", {"states": ["s"], "outcomes": [1, 2, 1000]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("event,probability\nred,0.4\nred,40", 'row 3: "40" has no unit'),
        ("event,probability\nred,0,4", "row 2: it has more cells than the header's 2"),
        ("event,probability,\nred,0,4,", "row 2: it has more cells than the header's 2"),
        (
            'left,right,choice,note\nwin,lose,win,"so\nwin,lose,lose,',
            "row 2: a quotation mark is out of place",
        ),
        ("left,right,choice\nwin,lose,half", 'row 2: the choice "half" was not on offer'),
        ("left,right,choice\nwin,lose,1", 'row 2: unknown choice "1"'),
        ("left,right,choice\nwin,,win", "the question is not complete"),
        ("left,right,choice,relation\nwin,lose,win,<", "its relation and its choice disagree"),
        ("left,right,choise\nwin,lose,win", 'there is no column "choice"'),
        ("left,right,choice,Choice\nwin,lose,win,lose", 'two columns are named "Choice"'),
        ("left,right,choice,giben\nwin,lose,win,red", 'write given = "giben"'),
        ("participant,left,right,choice\n1,win,lose,win\n2,win,lose,win", 'use --by "participant"'),
        ("PROLIFIC_PID,left,right,choice\n1,win,lose,win\n2,win,lose,win", "use --by"),
        ("left,list,switch\non_red,half|third|win,third", "from its worst item to its best"),
        ("given,left,right,choice\n#N/A,win,lose,win", "it holds the error #N/A"),
        ("subject,left,right,choice\n1,win,lose,win\n,win,lose,win", 'row 3: "subject" is blank'),
        ("left,list,switch\non_red,third|half,none", "may be no answer or no switch"),
        ("left,right,choice\n", "there are no comparisons"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(load, text, message):
    with pytest.raises(bayescheck.InputError) as error:
        load(text)
    assert "t.csv" in str(error.value) and message in str(error.value)


def test_named_outcomes_need_a_stated_order(load):
    with pytest.raises(bayescheck.InputError, match="must say how they rank"):
        load(joined(ROWS), URN)
    with pytest.raises(bayescheck.InputError, match="needs a best and a worst"):
        load("event,probability\nred,0.4", URN | {"assume": {"utility": "any"}})


def test_mapped_columns_codes_and_units(load):
    columns = {
        "subject": "ID",
        "event": {"value": "red"},
        "probability": {"column": "p", "unit": "%"},
    }
    design = ORDERED_URN | {"columns": columns}
    assert [str(s.replies[0].stated) for s in load("id,p\na,40\nb,1\nc,2%", design)] == [
        "2/5",
        "1/100",
        "1/50",
    ]
    with pytest.raises(bayescheck.InputError, match="every number is from 0 to 1"):
        load("id,p\na,0.4\nb,1", design)


WIDE = ORDERED_URN | {
    "columns": {
        "subject": "ResponseId",
        "choice": {"codes": {"1": "left", "2": "right", "-99": ""}},
    },
    "questions": {
        "Q1": {"left": "on_red", "right": "on_black"},
        "urn.1.player.pick": {
            "menu": ["half", "on_red"],
            "given": "not_yellow",
            "codes": {"A": "half", "B": "on_red"},
        },
        "Q3": {"event": "red", "unit": "%"},
    },
}


def test_a_wide_export_with_three_header_rows(load):
    rows = [
        ["ResponseId", "Q1", "urn.1.player.pick", "Q3"],
        ["Response ID", "Red, or\nblack?", "Pick one", "How likely?"],
        [f'{{"ImportId":"{name}"}}' for name in ("_recordId", "QID1", "QID2", "QID3")],
        ["R_1", "2.0", "b", ""],
        ["R_2", "-99", "", ""],
    ]
    csv.writer(text := io.StringIO()).writerows(rows)
    study = load(text.getvalue(), WIDE)
    assert contents(study) == [("R_1", ["on_black > on_red", "on_red > half | not_yellow"], 1)]
    assert study[0].place(2) == "row 4, urn.1.player.pick"
    assert [subject.group for subject in study.unanswered] == [{"subject": "R_2"}]
    with pytest.raises(bayescheck.InputError, match='row 4, column "Q1": unknown answer code "3"'):
        load(text.getvalue().replace("2.0", "3"), WIDE)


@pytest.mark.parametrize("name", ["=1+1", "+x", "-2+3", "@SUM(A1)", "'=quoted", "-5", "plain"])
def test_written_text_is_no_formula_and_reads_back(load, name):
    text = csv_text([ROWS[0], [name, *ROWS[1][1:]]])
    assert text.splitlines()[1][0] not in "=+-@" or name == "-5"
    assert load(text)[0].group == {"subject": name}
