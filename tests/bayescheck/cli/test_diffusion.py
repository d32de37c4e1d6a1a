import csv
import io
import subprocess
import sys

import pytest
from click.testing import CliRunner

from bayescheck.cli import main

MODEL = ["--high", "1", "--low", "0", "--sigma", "1"]


def run(*arguments):
    return CliRunner().invoke(main, ["diffusion", *map(str, arguments)])


def column(result, name):
    assert result.exit_code == 0, result.output
    return [row[name] for row in csv.DictReader(io.StringIO(result.stdout))]


@pytest.fixture
def filtered(tmp_path):
    def filter_text(text, *options):
        (tmp_path / "in.csv").write_text(text, encoding="utf-8")
        return run("filter", tmp_path / "in.csv", *MODEL, *options)

    return filter_text


@pytest.mark.parametrize("prior", ["1/3", "0", "100%"])
def test_filtering_a_simulation_gives_it_back(filtered, prior):
    simulated = run("simulate", "--paths", 3, "--steps", 7, "--seed", 1, "--prior", prior)
    again = filtered(simulated.stdout, "--prior", prior)
    assert len(column(again, "path")) == 24
    for name in ("path", "time", "signal", "log_odds", "belief", "innovation"):
        assert column(again, name) == column(simulated, name)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("time,signal\n0,0\n0.5,1.25\n4,-1e0\n", []),
        ("A title\n\nTime;Signal\n0;0\n;\n0,5;1,25\n4;-1\n", []),
        ("x\tnote\tt\n7\ta\t10\n8.25\t\t10.5\n6\t\t14\n", ["--time", "t", "--signal", "x"]),
    ],
)
def test_log_odds_from_a_file(filtered, text, options):
    assert list(map(float, column(filtered(text, *options), "log_odds"))) == [0, 1, -3]


def test_a_row_of_totals_is_pointed_out(filtered):
    result = filtered("path,time,signal\na,0,0\na,1,2\nTotal,1,2\n")
    assert result.exit_code == 0 and '"Total" has one row' in result.stderr


def test_an_accent_is_one_name_however_it_is_encoded(filtered):
    result = filtered("\ufeffpath,time,signal\nZo\u00eb,0,0\nZoe\u0308,1,2\n")
    assert column(result, "log_odds") == ["0.0", "1.5"]


def test_origin_and_interleaved_paths(filtered):
    text = 'who,time,signal\n"=a,b",1,2\nc,1,0\n"=a,b",2,2\n'
    result = filtered(text, "--by", "who", "--origin", 0, 0)
    assert column(result, "who") == ["'=a,b", "'=a,b", "c"]
    assert column(result, "log_odds") == ["1.5", "1.0", "-0.5"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,signal\n0,0\n2,1\n1,1\n", "row 4: the time 1 does not come after 2, in row 3"),
        ("time,signal\n0,0\n1,NaN\n", 'row 3, column "signal": "NaN" is not a number'),
        ("time,signal\n0,0\n1,\n", 'row 3, column "signal": the cell is blank'),
        ("time,signal\n0,0\n1,1e999\n", "too large"),
        ('time,signal\n0,0\n"1,200",1\n', "may mark thousands or decimals"),
        ("time;signal\n0;0,5\n1;1.200\n", "may mark thousands or decimals"),
        ("time,signals\n0,0\n", 'Did you mean "signals"'),
        ("path,time,signal\n1,0,0\n,1,1\n", 'row 3: the column "path" is blank'),
        ("path,time,signal\nAnn,0,0\nANN,1,1\n", 'row 3: the path "ANN" looks like "Ann"'),
        ("time,signal\n", "no observations"),
    ],
)
def test_bad_files(filtered, text, message):
    result = filtered(text)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "in.csv" in result.stderr and message in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--low", 1], "high must exceed low"),
        (["--sigma", 0], "sigma must be positive"),
        (["--prior", "nan"], "not a number"),
        (["--duration", -1], "duration must be positive"),
        (["--paths", 10**9], "more than 5,000,000 rows"),
        (["--plot", "paths.gif"], "must end in .png"),
    ],
)
def test_bad_options(options, message):
    result = run("simulate", *options)
    assert result.exit_code == 2 and message in result.stderr


def test_outputs_are_written_but_never_over_the_input(filtered, tmp_path):
    text = "path,time,signal\n$^$,0,0\n$^$,1,2\n"
    assert filtered(text, "-o", tmp_path / "in.csv").exit_code == 2
    assert (tmp_path / "in.csv").read_text() == text
    assert filtered(text, "-o", tmp_path / "out.csv", "--plot", tmp_path / "out.svg").output == ""
    assert (tmp_path / "out.csv").read_text() == filtered(text).stdout
    assert "$^$" in (tmp_path / "out.svg").read_text(encoding="utf-8")


def test_help_imports_no_numpy():
    code = (
        "import sys; from bayescheck.cli import main;"
        "main(['diffusion', 'simulate', '--help'], standalone_mode=False);"
        "sys.exit('numpy' in sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.returncode == 0 and "--sigma" in result.stdout


def test_a_point_beside_a_decimal_comma_in_the_other_column_is_refused(filtered):
    result = filtered("time;signal\n0;0\n0,5;1.200\n1;1.450\n")
    assert result.exit_code == 2
    assert 'row 3, column "signal": the point in "1.200" may mark thousands' in result.output
