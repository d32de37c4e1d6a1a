"""Tables that look ordinary, and could be read as something that nobody answered."""

import re

import pandas as pd
import pytest

from bayescheck import InputError, check, load_study
from tests.bayescheck.files.test_exports import BET, contents, saved, workbook

URNS = {
    "prior": {"A": "1/2"},
    "likelihoods": {"A": {"red": "2/3", "blue": "1/3"}, "B": {"red": "1/3", "blue": "2/3"}},
}
BELIEFS = {"event": {"value": "A"}, "probability": {"column": "p", "unit": "%"}}
IN_DIGITS = {"column": "balls", "codes": {1: "red", 0: "blue"}}
COLOURS = {
    "states": ["red", "black", "yellow"],
    "outcomes": [0, 10],
    "events": {"not_yellow": ["red", "black"]},
    "acts": {"f": [10, 0, 0], "g": [0, 10, 0]},
}
ASKED = "left,right,choice"


def urns(**signals):
    return {"signals": URNS | signals, "columns": BELIEFS}


def givens(study):
    return [subject.family[0].given for subject in study]


@pytest.fixture
def tables(tmp_path):
    def write(*texts):
        rows = ([line.split(",") for line in text.split()] for text in texts)
        return [saved(tmp_path / f"p{number}.csv", each) for number, each in enumerate(rows, 1)]

    return write


@pytest.mark.parametrize(
    ("balls", "given"),
    [
        ("01", "blue_then_red"),
        ("00", "blue_then_blue"),
        ("1,0", "red_then_blue"),
        ("[0, 0]", "blue_then_blue"),
        ("1/1", "red_then_red"),
        ("1.0", "red"),
    ],
)
def test_draws_in_digits_are_not_one_number(balls, given):
    study = load_study(urns(draws=[1, 1], seen=IN_DIGITS), [{"balls": balls, "p": 50}])
    assert givens(study) == [given]


def test_a_workbook_s_leading_zeros_and_truth_values_are_read_as_shown(tmp_path):
    def padded(sheet):
        sheet["A2"].number_format = "00"

    path = workbook(tmp_path / "a.xlsx", [["balls", "p"], [1, 50]], padded)
    assert givens(load_study(urns(draws=[1, 1], seen=IN_DIGITS), path)) == ["blue_then_red"]
    path = workbook(tmp_path / "b.xlsx", [["given", "event", "probability"], [True, True, 1]])
    assert givens(load_study({"states": ["true", "false"], "outcomes": [0, 1]}, path)) == ["true"]


@pytest.mark.parametrize("share", ["0.4", "0,4"])
def test_a_share_stored_as_text_in_a_per_cent_cell(tmp_path, share):
    def per_cent(sheet):
        sheet["A2"].number_format = "0%"

    (subject,) = load_study(urns(), workbook(tmp_path / "a.xlsx", [["p"], [share], [40]], per_cent))
    assert [100 * reply.stated for reply in subject.replies] == [40, 40]


def test_a_column_called_seen_is_read(tables):
    study = load_study(urns(), tables("subject,seen,p 1,red,67 1,blue,33 2,red,50"))
    assert [check(subject.family).verdict for subject in study] == ["bayesian", "violated"]
    assert givens(load_study(urns(), tables("given,seen,p red,yes,67"))) == ["red"]


@pytest.mark.parametrize(
    ("design", "text", "mend"),
    [
        (urns(), "draw1,draw2,p red,red,80", 'seen = ["draw1", "draw2"] under'),
        (urns(draws=3), "nRed,p 2,67", 'seen = { red = "nRed" } under'),
        (urns(), "round,x,p 1,1,67 2,0,33", 'seen = "x" under'),
        (COLOURS, f"told,{ASKED} 0,f,g,f 1,f,g,g", 'given = "told" under'),
        (COLOURS, f"x,{ASKED} ,f,g,f Not-yellow,f,g,g", 'given = "x" under'),
        (COLOURS, f"stage,{ASKED} before,f,g,f not_yellow,f,g,g", 'given = "stage" under'),
        (urns() | {"questions": {"p": {"event": "A"}}}, "ball,p red,67", "for each question"),
    ],
)
def test_unread_news_is_named_with_the_line_that_reads_it(tables, design, text, mend):
    with pytest.raises(InputError, match=re.escape(mend)):
        load_study(design, tables(text))


@pytest.mark.parametrize(
    ("design", "text"),
    [
        (urns(), "subject,sex,round,rt,scored,p 1,f,1,9,1,50 1,f,2,8,1,50 2,m,1,9,1,50"),
        (COLOURS, f"observation,informed,won,{ASKED} 1,1,red,f,g,f 2,1,black,f,g,f"),
    ],
)
def test_other_columns_are_not_taken_for_news(tables, design, text):
    assert set(givens(load_study(design, tables(text)))) == {None}


def test_a_setting_of_the_design_s_own_is_read_from_its_column(tables):
    design = COLOURS | {"assume": {"settings": ["not_yellow", "yellow"]}}
    text = f"subject,setting,given,{ASKED} 1,not_yellow,,f,g,f 2,not_yellow,red,f,g,f"
    assert givens(load_study(design, tables(text))) == ["not_yellow", "red"]


def test_screens_that_a_dropout_never_reached_leave_no_columns(tables):
    start = "trial_type,trial_index"
    paths = tables(
        f"{start},given,{ASKED} a,0,not_yellow,f,g,f", f"{start},{ASKED} a,0,f,g,g", f"{start} a,0"
    )
    study = load_study(COLOURS, paths)
    assert contents(study) == {"p1": ["f > g | not_yellow"], "p2": ["g > f"]}
    assert [subject.group for subject in study.unanswered] == [{"file": "p3"}]


def test_answers_under_another_heading_are_no_dropout(tables):
    with pytest.raises(InputError, match=r'p2.csv, row 2: .* If "pick" has the answers'):
        load_study(BET, tables(f"{ASKED} bet,4,left", "left,right,pick bet,4,left"))


def test_one_file_in_fractions_among_per_cents(tables):
    with pytest.raises(InputError, match=r"p2.csv, row 2.* every number is from 0 to 1"):
        load_study(urns(), tables("p 50 0.5", "p 0.5"))


def test_an_id_that_is_also_a_missing_code(tables):
    paths = tables(f"subject,{ASKED} 98,bet,4,99 99,bet,4,left")
    with pytest.raises(InputError, match="list those cells by column"):
        load_study(BET | {"table": {"missing": [99]}}, paths)
    study = load_study(BET | {"table": {"missing": {"Choice": [99]}}}, paths)
    assert contents(study) == {"99": ["bet > 4"]}
    study = load_study(BET | {"table": {"missing": [99], "drop": {"subject": [""]}}}, paths)
    assert study.reading.left_out == {'subject is ""': 1}
    with pytest.raises(InputError, match='unknown column "choise"'):
        load_study(BET | {"table": {"missing": {"choise": [99]}}}, paths)


@pytest.mark.parametrize(
    "text",
    [
        f"subject,responseId,status,{ASKED} a,x9,1,bet,4,left b,y7,2,bet,4,left",
        f"subject,startdate,enddate,status,{ASKED} a,1,2,1,bet,4,left b,1,2,0,bet,4,left",
        f"subject,{ASKED} mode,bet,4,left median,bet,4,left",
    ],
)
def test_answers_are_not_taken_for_previews_or_totals(tables, text):
    assert len(load_study(BET, tables(text))) == 2


def test_sessions_pasted_into_one_file_are_not_merged(tables):
    session = f"subject,{ASKED} 1,bet,4,left 2,bet,4,left "
    paths = tables(2 * session)
    with pytest.raises(InputError, match=r'row 5: .* use --by "_table,subject"'):
        load_study(BET, paths)
    assert len(load_study(BET, paths, by="_table,subject")) == 4
    assert len(load_study(BET | {"table": {"same_subjects": True}}, paths)) == 2
    assert len(load_study(BET, tables(f"{session} subject,{ASKED} 2,bet,6,left"))) == 2


def test_ids_beside_a_file_for_each_participant(tables):
    rows = [f"PROLIFIC_PID,{ASKED} {each},bet,4,left" for each in "aba"]
    assert list(contents(load_study(BET, tables(*rows[:2])))) == ["p1", "p2"]
    with pytest.raises(InputError, match="If each file is one subject's, use --by file"):
        load_study(BET, tables(*rows))


def test_qualtrics_frames_trimmed_or_joined():
    design = BET | {"questions": {"Q1": {"left": "bet", "right": 4}}}
    export = pd.DataFrame(
        {
            "ResponseId": ["Antwort-ID", "R_a", "R_b"],
            "Status": ["Antworttyp", "IP Address", "Survey Preview"],
            "Q1": ["Welche?", "left", "left"],
        }
    )
    assert len(load_study(design, pd.concat([export, export]))) == 2
    assert len(load_study(design, export[["Status", "Q1"]][1:])) == 1


def test_stata_s_label_on_a_code_for_no_answer(tmp_path):
    path, labels = tmp_path / "a.dta", {"p": {98: "Not sure", 100: "I know it"}}
    pd.DataFrame({"p": [100, 98]}).to_stata(path, value_labels=labels)
    with pytest.raises(InputError, match=r'row 3.* write missing = \["Not sure"\]'):
        load_study(urns(), path)
    (subject,) = load_study(urns() | {"table": {"missing": ["Not sure"]}}, path)
    assert ([reply.stated for reply in subject.replies], subject.missing) == ([1], 1)


def test_psychopy_s_empty_list_of_keys_is_no_answer(tables):
    (subject,) = load_study(BET, tables(f"{ASKED} bet,4,['left'] bet,6,[]"))
    assert (len(subject.family), subject.missing) == (1, 1)
