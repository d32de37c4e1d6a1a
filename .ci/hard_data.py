"""The families that are hard to decide, through the command: `python .ci/hard_data.py SHARED`.

Each must get a verdict with a proof that `bayescheck verify` accepts and, if violated, `fails_at`.
"""

import json
import sys
import tempfile
from pathlib import Path

from click.testing import CliRunner

from bayescheck.cli import main


def settled(path: Path, proof: Path) -> bool:
    checked = CliRunner().invoke(main, ["check", str(path), "--json", "--proof", str(proof)])
    result = json.loads(checked.stdout)
    verified = CliRunner().invoke(main, ["verify", str(path), str(proof)])
    print(path.stem, result["verdict"], result["fails_at"], verified.stdout.strip(), flush=True)
    return "undecided" not in (result["verdict"], result["fails_at"]) and not verified.exit_code


if __name__ == "__main__":
    paths = sorted(Path(sys.argv[1], "cases", "hard").glob("*.json"))
    with tempfile.TemporaryDirectory() as folder:
        failed = [path.stem for path in paths if not settled(path, Path(folder, path.name))]
    sys.exit(f"Not settled: {failed or 'no families found'}" if failed or not paths else 0)
