"""An installed grader works away from the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.samples import RIGHT, ROOT

pytestmark = pytest.mark.slow


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(package, venv, own_libraries):
    """Both ways name the same libraries, so only one fetches them. The other borrows ours."""
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    options = ["--no-compile", "--constraint", ROOT / "requirements.lock"]
    if not own_libraries:
        options.append("--no-deps")
    run(sys.executable, "-m", "pip", "--python", venv, "install", *options, package)
    if not own_libraries:
        [site_packages] = venv.glob("lib/*/site-packages")
        (site_packages / "borrowed.pth").write_text(str(Path(pytest.__file__).parents[1]))


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_it_grades_and_stores(grader, tmp_path, way):
    copy = tmp_path / "checkout"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist"))
    if way == "wheel":
        run(sys.executable, "-m", "build", copy)  # by way of the source distribution
        [package] = copy.glob("dist/*.whl")
    else:
        author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        for step in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Test"]):
            run("git", *step, cwd=copy)
        package = f"git+{copy.as_uri()}"
    install(package, tmp_path / "venv", own_libraries=way == "wheel")
    shutil.rmtree(copy)
    grader.env.pop("PYTHONDONTWRITEBYTECODE", None)

    def installed(*arguments):
        return run(tmp_path / "venv/bin/grader", *arguments, cwd=tmp_path, env=grader.env)

    file = grader.write("s1.py", RIGHT)
    assert "10/10" in installed("grade", "hidato", file)
    installed("assign", "cs/week1", "hidato")
    assert "10/10" in installed("submit", "cs/week1", file, "--wait")
    run(tmp_path / "venv/bin/python", "-c", "import worker.app", cwd=tmp_path, env=grader.env)
