"""Where the `grader` command begins, before any library is imported."""

import gc


def main() -> None:
    # Collecting while libraries load finds nothing, and costs a twentieth of `grader grade`.
    # `app.main` turns the collector on again.
    gc.disable()
    from grader.cli import app

    app.main()
