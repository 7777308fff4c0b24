"""Where the `grader` command begins, before any library is imported."""

import gc


def main() -> None:
    # Collecting while libraries load finds nothing, and costs a twentieth of `grader grade`.
    # `app.main` turns the collector on again.
    gc.disable()
    # Rows, cases and statements come and go by the thousand, and hardly any is part of a cycle.
    gc.set_threshold(20_000)
    from grader.cli import app

    app.main()
