"""Files as the field's programs write them. All answers are made up."""

import csv
import json
import tracemalloc
import zipfile

import openpyxl
import pandas as pd
import pytest

from bayescheck import InputError, load_study
from tests.helpers import written

BET = {"states": ["red", "black"], "outcomes": [0, 2, 4, 6, 10], "acts": {"bet": [10, 0]}}
SIDES = {1: "left", 2: "right"}
HEADER = ["subject", "given", "left", "right", "choice"]


def contents(study):
    return {" ".join(subject.group.values()): written(subject.family) for subject in study}


def saved(path, rows, **options):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, **options).writerows(rows)
    return path


def workbook(path, rows, change=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if change:
        change(book.active)
    book.save(path)
    return path


def rewritten(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part.replace(old, new))


ZTREE = """\
S 1 globals Period NumPeriods
S 1 globals 1 2
S 1 subjects Period Subject Note
S 1 subjects 1 1 "he"said
S 2 subjects Period Subject Pick Offer
S 2 subjects 1 1 1 4
S 2 subjects 1 2 - -
S 2 contracts Period Subject Offer Pick
S 2 contracts 1 2 2 1
S 2 subjects Period Subject Extra Offer Pick
S 2 subjects 2 1 0 6 2
"""
OFFERS = BET | {
    "columns": {
        "left": {"value": "bet"},
        "right": "Offer",
        "choice": {"column": "Pick", "codes": SIDES},
    }
}


def ztree(path, session="260105_1000"):
    path.write_text(ZTREE.replace("S ", f"{session} ").replace(" ", "\t").replace("\n", "\t\r\n"))
    return path


def test_z_tree_s_tables_take_turns_and_widen(tmp_path):
    study = load_study(OFFERS, ztree(tmp_path / "a.xls"))
    assert contents(study) == {"1": ["bet > 4", "6 > bet"]}
    assert [each.row for each in study[0].family] == [6, 11]
    assert [subject.group for subject in study.unanswered] == [{"subject": "2"}]
    assert contents(load_study(OFFERS, tmp_path / "a.xls", sheet="contracts")) == {"2": ["bet > 2"]}
    with pytest.raises(
        InputError, match=r'unknown z-Tree table "subject". Did you mean "subjects"'
    ):
        load_study(OFFERS, tmp_path / "a.xls", sheet="subject")
    rows = [line.split() for line in ZTREE.splitlines()]
    assert contents(load_study(OFFERS, workbook(tmp_path / "b.xlsx", rows))) == contents(study)


def test_z_tree_sessions_joined_end_to_end_are_not_merged(tmp_path):
    path = tmp_path / "all.xls"
    path.write_bytes(
        ztree(path, "260105_1000").read_bytes() + ztree(path, "260106_0900").read_bytes()
    )
    with pytest.raises(InputError, match='--by "session,subject"'):
        load_study(OFFERS, path)
    assert len(load_study(OFFERS, path, by="session,subject")) == 2


SURVEY = BET | {
    "columns": {"subject": "ResponseId"},
    "questions": {"Q1": {"left": "bet", "right": 4, "codes": SIDES}},
}
NAMES = ["StartDate", "EndDate", "Status", "ResponseId", "Q1"]
LABELS = ["Anfangsdatum", "Enddatum", "Antworttyp", "Antwort-ID", "Wette oder 4?"]
IMPORT_IDS = [json.dumps({"ImportId": name}) for name in NAMES]


@pytest.mark.parametrize("as_frame", [False, True])
@pytest.mark.parametrize(
    "statuses", [(0, 1, 8, 2), ("IP Address", "Survey Preview", "Spam", "Survey Test")]
)
@pytest.mark.parametrize(
    "head",
    [
        [NAMES],
        [NAMES, LABELS],
        [NAMES, LABELS, IMPORT_IDS],
        [["V8", "V9", "V7", "V1", "Q1"], [*NAMES[:3], "ResponseID", "Bet or 4?"]],
    ],
)
def test_qualtrics_labels_previews_and_spam_are_no_subjects(tmp_path, head, statuses, as_frame):
    rows = [["2026-01-05", "2026-01-05", status, f"R_{n}", 1] for n, status in enumerate(statuses)]
    path = saved(tmp_path / "q.csv", head + rows)
    study = load_study(SURVEY, pd.read_csv(path) if as_frame else path)
    assert (contents(study), study.unanswered) == ({"R_0": ["bet > 4"]}, [])
    assert study[0].family[0].row == len(head) + 1
    assert study.reading.notes == [
        f"Left out 1 row: Qualtrics marks it as {kind}." for kind in ("spam", "a preview", "a test")
    ]
    previews = SURVEY | {"table": {"keep": {"Status": statuses[1]}}}
    assert list(contents(load_study(previews, path))) == ["R_1"]


def test_a_status_column_elsewhere_is_only_a_column():
    assert len(load_study(SURVEY | {"columns": {}}, [{"Status": 1, "Q1": 1}])) == 1


SCREENS = [
    {"response": 0, "stimulus": "<p>Welcome</p>"},
    {"response": 1, "task": "bet", "offer": 4},
    {"response": None, "task": "bet", "offer": 6},
    {"response": {"Q0": "40"}, "task": "belief"},
]
TRIALS = [{"trial_type": "x", "trial_index": n, "subject": "p"} | s for n, s in enumerate(SCREENS)]
BUTTONS = {
    "left": {"value": "bet"},
    "choice": {"column": "response", "codes": {0: "left", 1: "right"}},
}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(TRIALS),
        json.dumps({"trials": TRIALS}, indent=1),
        "\n".join(map(json.dumps, TRIALS)),
        json.dumps(TRIALS[:2]) + json.dumps(TRIALS[2:]),
        pd.DataFrame([t | {"response": json.dumps(t["response"])} for t in TRIALS]).to_csv(),
    ],
)
def test_jspsych_screens_that_ask_nothing_are_counted(tmp_path, text):
    (path := tmp_path / "p.txt").write_text(text)
    study = load_study(BET | {"columns": BUTTONS | {"right": "offer"}}, path)
    assert (contents(study), study[0].missing) == ({"p": ["4 > bet"]}, 1)
    assert study.reading.left_out == {"no question is asked": 2}
    belief = {"event": {"value": "red"}, "probability": {"column": "response.Q0", "unit": "%"}}
    assert [str(r.stated) for r in load_study(BET | {"columns": belief}, path)[0].replies] == [
        "2/5"
    ]


def test_a_welcome_screen_s_button_is_not_an_answer():
    design = BET | {"columns": BUTTONS | {"right": {"value": 4}}}
    with pytest.raises(InputError, match="row 2: nothing tells whether this screen asked"):
        load_study(design, TRIALS[:3])
    design["table"] = {"keep": {"task": "bet"}}
    assert contents(load_study(design, TRIALS)) == {"p": ["4 > bet"]}


def test_psychopy_s_keys(tmp_path):
    rows = [
        ["offer", "key.keys", "participant", "session", "psychopyVersion", ""],
        *(
            [offer, key, "p", "001", "2024.1", ""]
            for offer, key in [("", "space"), (2, "['f']"), (4, "None"), (6, "j")]
        ),
    ]
    choice = {"column": "key.keys", "codes": {"f": "left", "j": "right"}}
    columns = {
        "subject": "participant",
        "left": {"value": "bet"},
        "right": "offer",
        "choice": choice,
    }
    study = load_study(BET | {"columns": columns}, saved(tmp_path / "p.csv", rows))
    assert (contents(study), study[0].missing) == ({"p": ["bet > 2", "6 > bet"]}, 1)


def stata(path, labels, **columns):
    pd.DataFrame(columns).to_stata(path, write_index=False, value_labels=labels)
    return path


@pytest.mark.parametrize(
    ("labels", "codes"),
    [
        ({1: "The bet", 2: "The sum"}, SIDES),
        ({1: "The bet", 2: "The sum"}, {"The bet": "left", "The sum": "right"}),
        ({1: "2", 2: "1"}, SIDES),
        ({1: "same", 2: "same"}, SIDES),
        ({1: "left", 2: "right"}, {}),
    ],
)
def test_stata_s_values_and_labels(tmp_path, labels, codes):
    named = {"choice": labels, "subject": {1: "student", 2: "student"}}
    path = stata(
        tmp_path / "a.dta", named, subject=[1, 2], left=["bet"] * 2, right=[4, 4], choice=[1, 2]
    )
    study = load_study(BET | {"columns": {"choice": {"codes": codes}}}, path)
    assert contents(study) == {"1": ["bet > 4"], "2": ["4 > bet"]}


def test_stata_s_labelled_numbers(tmp_path):
    labels = {"probability": {50: "even", 99: "Don't know"}}
    path = stata(tmp_path / "a.dta", labels, event=["red"] * 3, probability=[50, 99, 20])
    design = BET | {"columns": {"probability": {"unit": "%"}}}
    with pytest.raises(
        InputError, match='row 3, column "probability": 99 has the label "Don\'t know"'
    ):
        load_study(design, path)
    (subject,) = load_study(design | {"table": {"missing": [99]}}, path)
    assert ([str(r.stated) for r in subject.replies], subject.missing) == (["1/2", "1/5"], 1)


def test_per_cent_formats_beside_plain_numbers(tmp_path):
    def formats(sheet):
        sheet["B2"].number_format, sheet["B4"].number_format = "0.0%", '0"%"'

    rows = [["event", "probability"], ["red", 0.4], ["red", 0.5], ["red", 30], ["red", 60]]
    design = BET | {"columns": {"probability": {"unit": "%"}}}
    (subject,) = load_study(design, workbook(tmp_path / "a.xlsx", rows, formats))
    assert [str(reply.stated) for reply in subject.replies] == ["2/5", "1/200", "3/10", "3/5"]


def test_a_formula_that_a_script_saved_as_zero(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [["event", "probability", "x"], ["red", "=1-1", "=2"]])
    rewritten(path, b"1-1</f><v />", b"1-1</f><v>0</v>")
    with pytest.raises(InputError, match="cell B2: its formula has no saved result"):
        load_study(BET, path)
    rewritten(path, b' fullCalcOnLoad="1"', b"")
    assert load_study(BET, path)[0].replies[0].stated == 0


def test_an_error_is_no_subject_unless_its_row_is_left_out(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx", [HEADER, ["a", "", "bet", 4, 4], ["#N/A", "", "bet", 2, 2]]
    )
    with pytest.raises(InputError, match="cell A3: it holds the error #N/A"):
        load_study(BET, path)
    assert list(contents(load_study(BET | {"table": {"drop": {"subject": "#N/A"}}}, path))) == ["a"]


def test_merged_blocks_and_banners(tmp_path):
    def merge(sheet):
        for block in ("B3:C4", "A2:F2", "A3:A5"):
            sheet.merge_cells(block)

    rows = [["subject", "note", *HEADER[1:]], ["Part 1"], ["a", "red", "", "bet", 4, "left"]]
    rows += [["", "", "", "bet", amount, "left"] for amount in (6, 2)]
    study = load_study(BET, workbook(tmp_path / "a.xlsx", rows, merge))
    assert contents(study) == {"a": ["bet > 4 | red", "bet > 6 | red", "bet > 2"]}
    assert not study.unanswered


def test_what_is_not_read_neither_blocks_nor_fills_memory(tmp_path):
    def litter(sheet):
        sheet["XFD1048576"], sheet["G2"] = "x", "#REF!"
        sheet.parent.create_sheet("sums").append(["=1+1"])

    rows = [[*HEADER, "note"], ["a", "", "bet_x000D_", 4.0000000000000009, 4, "x" * 30_000]]
    path = workbook(tmp_path / "a.xlsx", rows, litter)
    tracemalloc.start()
    study, peak = load_study(BET, path), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert contents(study) == {"a": ["4 > bet"]} and peak < 20e6
    rows[1][2:], limit = ["bet", 4, 4, "x" * 300_000], csv.field_size_limit()
    assert contents(load_study(BET, saved(tmp_path / "a.csv", rows))) == contents(study)
    assert csv.field_size_limit() == limit


def test_pasted_tables_keep_their_own_headers(tmp_path):
    rows = [
        HEADER,
        ["a", "", "bet", 4, "left"],
        ["\ufeffchoice", *HEADER[:4]],
        ["right", "b", "", "bet", 6],
    ]
    assert contents(load_study(BET, saved(tmp_path / "a.csv", rows))) == {
        "a": ["bet > 4"],
        "b": ["6 > bet"],
    }
    rows[2] = ["subject", "given", "right", "left", "choice"]
    with pytest.raises(InputError, match="row 3: this header has left and right the other way"):
        load_study(BET, saved(tmp_path / "a.csv", rows))
