import json
import os

import pytest
from hypothesis import given

import bayescheck
from bayescheck.files.families import to_data
from tests.generated import families
from tests.helpers import EXAMPLES, ROOT, URN, run, written
from tests.oracles import rows_of

HEAD = 'states = ["a", "b"]\noutcomes = ["x", "y"]\ncomparisons = ["x > y"]\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            HEAD.replace("x > y", "x > yy"),
            'comparison 1 ("x > yy"): unknown act "yy". Did you mean "y"?',
        ),
        (HEAD.replace("x > y", "x > y | A"), 'unknown state or event "A". Did you mean "a"?'),
        (HEAD.replace("x > y", "x >> y"), 'unknown relation ">>"'),
        (HEAD.replace('"x > y"', ""), "there are no comparisons"),
        (HEAD.replace('["x > y"]', '"x > y"'), "comparisons: this should be a list"),
        (
            HEAD.replace("comparisons", "comparison"),
            'unknown key "comparison". Did you mean "comparisons"?',
        ),
        (HEAD.replace('"b"', '"a"'), 'states: "a" is listed twice'),
        (HEAD.replace('"x", "y"', "1, 1.0"), "listed twice"),
        (HEAD.replace('"x", "y"', "1, 1e999999999"), "past the limit of 1,000 digits"),
        (
            HEAD.replace("comparisons", "[events]\ncomparisons"),
            '"comparisons" stands under [events]',
        ),
        (
            HEAD + "[lotteries]\nl = { x = 0.333, y = 0.666 }",
            'lottery "l": the chances add up to 0.999, not 1',
        ),
        (HEAD + "[lotteries]\nl = { x = 40, y = 60 }", 'write "40%"'),
        (HEAD + "[lotteries]\nl = { x = 1/2, y = 1/2 }", "need quotes"),
        (HEAD + "[lotteries]\nl = { 2.5 = 1 }", 'a name with a dot needs quotes: write "2.5"'),
        (HEAD + "[lotteries]\nx = { y = 1 }", 'the name "x" has two meanings'),
        (HEAD + "[events]\ne = []", 'event "e": the event is empty'),
        (HEAD + '[events]\na = ["b"]', 'the name "a" has two meanings'),
        (
            HEAD + '[acts]\nf = ["x"]',
            'act "f": it lists 1 prizes for 2 states. Nothing is given for "b"',
        ),
        (HEAD + '[acts]\nf = { a = "x" }', 'nothing is given for "b"'),
        (
            HEAD + '[events]\ne = ["a", "b"]\n[acts]\nf = { a = "x", e = "y" }',
            '"a" and "e" overlap in "a"',
        ),
        (HEAD + '[assume]\nutility = "concave"', "only when the outcomes are amounts"),
        (HEAD + "[assume]\npriors = {}", 'assume: unknown key "priors". Did you mean "prior"?'),
        (HEAD + "[assume]\nprior = { a = 0.5, b = 0.6 }", "No prior has: P(a) = 1/2; P(b) = 3/5."),
        (HEAD + '[assume]\nprior = { a = 0 }\npossible = "all"', "P(a) = 0; a is possible."),
        (HEAD.replace('"x > y"', "“x > y”"), "Use straight quotes"),
        ('{"states": ["a"], "states": ["b"]}', 'the key "states" is given twice'),
        ("x = " + "[" * 5000 + "]" * 5000, "nested past the limit"),
        ("states = " + "[" * 30 + "]" * 30, "nested past the limit"),
        ("", '"states" is missing'),
    ],
)
def test_bad_input_exits_2_with_file_place_and_cause(tmp_path, text, message):
    path = tmp_path / "bad.toml"
    path.write_text(text, encoding="utf-8")
    result = run("check", path)
    assert result.exit_code == 2
    assert result.stderr.startswith(str(path))
    assert message in result.stderr


@pytest.mark.parametrize(
    "value", [None, 1, "x", [], [[]], [{}], {}, {"a": {}}, {"a": [None]}, {"a": 1.5}, True]
)
@pytest.mark.parametrize("key", [*URN, "comparisons", "assume", "signals"])
def test_a_value_of_any_shape_loads_or_is_an_input_error(tmp_path, key, value):
    path = tmp_path / "odd.json"
    path.write_text(json.dumps(URN | {"comparisons": ["win > lose"], key: value}))
    is_blank_table = key in ("events", "lotteries", "acts", "assume") and value in (None, {})
    assert run("check", path).exit_code == (0 if is_blank_table else 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encodings_and_line_ends(tmp_path, encoding, newline):
    path = tmp_path / "f.toml"
    path.write_text(HEAD.replace("y", "café €"), encoding=encoding, newline=newline)
    assert written(bayescheck.load(path)) == ["x > café €"]


def test_symbols_in_utf8_are_not_taken_for_another_encoding(tmp_path):
    path = tmp_path / "f.toml"
    path.write_text(
        'states=["Ω₁"]\noutcomes=["−1","1"]\ncomparisons=["1≻−1≽−1∼−1"]', encoding="utf-8"
    )
    assert written(bayescheck.load(path)) == ["1 > −1", "−1 >= −1", "−1 ~ −1"]


@given(families())
def test_a_saved_family_loads_the_same(tmp_path_factory, family):
    for name in ("f.toml", "f.json"):
        path = tmp_path_factory.getbasetemp() / name
        bayescheck.save(family, path)
        back = bayescheck.load(path)
        assert rows_of(back) == rows_of(family)
        assert vars(back.design.assumptions) | {"utility_stated": True} == vars(
            family.design.assumptions
        )


@pytest.mark.parametrize("name", ["base-rate", "monty-hall", "umbrella"])
def test_saving_keeps_generated_and_named_parts(tmp_path, name):
    family = bayescheck.load(EXAMPLES / f"{name}.toml")
    bayescheck.save(family, tmp_path / "f.toml")
    assert to_data(bayescheck.load(tmp_path / "f.toml")) == to_data(family)


def test_odd_names_and_amounts_survive_saving(tmp_path):
    acts = {"a>b | c": [0.1, 1 / 3]}
    family = bayescheck.from_comparisons(
        [1, 2], [1 / 3, 0.1], [("a>b | c", ">", 0.1, 2)], acts=acts
    )
    bayescheck.save(family, tmp_path / "f.toml")
    back = bayescheck.load(tmp_path / "f.toml")
    assert (written(back), back.design.amounts, back.design.order) == (
        written(family),
        family.design.amounts,
        [1, 0],
    )


def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch):
    path = tmp_path / "f.toml"
    path.write_text("old")

    def disk_full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", disk_full)
    with pytest.raises(bayescheck.InputError, match="No space left"):
        bayescheck.save(bayescheck.load(EXAMPLES / "umbrella.toml"), path)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("f.toml", "old")]


@pytest.mark.parametrize(
    "proof", sorted((ROOT / "tests" / "saved").glob("*.proof.json")), ids=lambda p: p.name
)
def test_files_saved_in_version_1_still_open(proof):
    family = proof.with_name(proof.name.replace(".proof.json", ".toml"))
    assert run("verify", family, proof).output.startswith("Verified")
