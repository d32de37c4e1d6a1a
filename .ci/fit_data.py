"""Compare `bayescheck fit` with values from separate code: python .ci/fit_data.py SHARED

SHARED holds, under data/, the public studies of El-Gamal and Grether (1995) and of Kong, Wang and
Wang (2024). That code's mixtures came from six random starts, so a higher likelihood passes.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).parent.parent / "examples"


def fit(*arguments):
    command = [sys.executable, "-m", "bayescheck", "fit", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def same(name, found, expected):
    """To the digits given, which are text so that their number shows."""
    places = [len(each.partition(".")[2]) for each in expected.split()]
    shown = " ".join(f"{value:.{n}f}" for value, n in zip(found, places, strict=True))
    return name, shown == expected, shown, expected


def at_least(name, found, expected):
    return name, found >= expected - 0.005, f"{found:.2f}", f"at least {expected}"


def with_errors(weights, *names):
    return [weights[name][part] for name in names for part in ("estimate", "se")]


def kong(data):
    found = fit(EXAMPLES / "kong-wang-wang.toml", data / "kong" / "as-published.csv")
    pooled, mixtures = found["pooled"], found["mixtures"]
    weights = with_errors(pooled, "bias", "prior_weight", "signal_weight")
    yield same("Kong, weights", weights, "-0.2827 0.0337 0.4500 0.0235 0.4669 0.0222")
    noise = pooled["sigma"]["estimate"], pooled["log_likelihood"]
    yield same("Kong, sigma and likelihood", noise, "1.1785 -76128.03")
    first = [
        mixtures[1]["types"][0][n] for n in ("share", "prior_weight", "signal_weight", "sigma")
    ]
    yield same("Kong, the first of 2 types", first, "0.317 0.836 0.482 0.662")
    for count, value in (2, -74611.12), (3, -73979.28), (4, -73093.17):
        yield at_least(f"Kong, {count} types", mixtures[count - 1]["log_likelihood"], value)
    # At a higher maximum these two types are tighter and smaller, but they must still be there.
    for name, prior, signal, share in (
        ("near Bayes", 0.96, 0.92, 0.069),
        ("the prior", 0.99, 0.02, 0.042),
    ):
        near = [
            each["share"]
            for each in mixtures[3]["types"]
            if abs(each["prior_weight"] - prior) + abs(each["signal_weight"] - signal) < 0.1
        ]
        is_there = len(near) == 1 and share / 3 < near[0] <= share + 0.0005
        yield f"Kong, of 4 types, {name}", is_there, f"{sum(near):.3f}", f"up to {share}"


def el_gamal_grether(data):
    design, table = EXAMPLES / "el-gamal-grether.toml", data / "elgamal-grether" / "choices.csv"
    found = fit(design, table)
    weights = with_errors(found["pooled"], "prior_weight", "signal_weight")
    yield same("El-Gamal and Grether, logit", weights, "1.726 0.113 1.944 0.134")
    one, two, three, *_ = found["mixtures"]
    values = one["log_likelihood"], two["log_likelihood"]
    yield same("The same, 1 and 2 types", values, "-1952.65 -1832.77")
    yield at_least("The same, 3 types", three["log_likelihood"], -1810.33)
    shares = {each["name"]: each["share"] for each in two["types"]}
    values = shares.get("bayesian", 0), shares.get("ignores_prior", 0), two["error_rate"]
    yield same("The same, two types' shares and error rate", values, "0.677 0.323 0.1558")

    written_out = fit(table.with_name("stated-prior.toml"), table, "--types", 0)["pooled"]
    weights = with_errors(written_out, "prior_weight", "signal_weight")
    yield same("The same, with the states written out", weights, "1.726 0.113 1.944 0.134")

    header, *rows = table.read_text(encoding="utf-8").splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as folder:
        ucla = Path(folder, "ucla.csv")
        ucla.write_text("".join([header, *(row for row in rows if row.startswith("UCLA"))]))
        found = fit(design, ucla)
    one, two, *_ = found["mixtures"]
    answers = found["pooled"]["answers"]
    yield same("UCLA, one type", [len(found["subjects"]), one["errors"], answers], "97 299 1940")
    yield same("UCLA, two", [*(t["nearest"] for t in two["types"]), two["errors"]], "71 26 253")
    yield same(
        "UCLA, twice the rates", [2 * m["errors"] / answers for m in (one, two)], "0.308 0.261"
    )


if __name__ == "__main__":
    data, failures = Path(sys.argv[1]) / "data", 0
    for name, is_right, shown, expected in (*kong(data), *el_gamal_grether(data)):
        print(f"{name}: {shown}" + ("" if is_right else f"  WRONG, expected {expected}"))
        failures += not is_right
    sys.exit(failures > 0)
