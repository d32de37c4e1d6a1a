"""The command's entry point."""

import sys
import traceback


def main() -> None:
    try:
        from bayescheck.cli import main as command
    except Exception:  # Python would exit with 1, which means "violated"
        traceback.print_exc()
        print("bayescheck could not start. Try installing it again.", file=sys.stderr)
        sys.exit(70)
    command(prog_name="bayescheck")


if __name__ == "__main__":
    main()
