"""An installed grader works away from the checkout."""

import shutil
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from grader.web.editor import BUNDLE
from tests.support.samples import RIGHT, ROOT

pytestmark = pytest.mark.slow


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def required_by(distribution, extras=()):
    """The libraries that pip would install with it, as they are installed here."""
    for requirement in map(Requirement, distribution.requires or ()):
        marker = requirement.marker
        if not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            library = metadata.distribution(requirement.name)
            assert requirement.specifier.contains(library.version, prereleases=True), requirement
            yield library
            yield from required_by(library, requirement.extras)


def install(package, venv):
    """Links in just the libraries that the package declares. Fetching them takes a minute."""
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(sys.executable, "-m", "pip", "--python", venv, "install", "--no-deps", package)
    [site_packages] = venv.glob("lib/*/site-packages")
    [installed] = metadata.distributions(name="grader", path=[str(site_packages)])
    for library in {each.name: each for each in required_by(installed)}.values():
        for top in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
            if not (site_packages / top).exists():
                (site_packages / top).symlink_to(library.locate_file(top))


def hide_node(monkeypatch, folder):
    folder.mkdir()
    for program in ("git", "uname"):
        (folder / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", str(folder))


def test_every_pinned_library_installs_on_the_oldest_python():
    """If `make lock` pins one that does not, pin its last version that does."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    oldest = project["requires-python"].removeprefix(">=")
    pins = set((ROOT / "requirements.lock").read_text().split())
    pinned = [each for each in metadata.distributions() if f"{each.name}=={each.version}" in pins]
    needs = {each.name: SpecifierSet(each.metadata.get("Requires-Python", "")) for each in pinned}
    assert len(needs) > 50
    assert {name: str(need) for name, need in needs.items() if oldest not in need} == {}


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_it_grades_and_stores(grader, tmp_path, monkeypatch, way):
    """One way has Node and the other has none, since each further build takes many seconds."""
    copy = tmp_path / "checkout"
    made = shutil.ignore_patterns(".*", "__pycache__", "dist", "node_modules", BUNDLE.name)
    shutil.copytree(ROOT, copy, ignore=made)
    shutil.copy(ROOT / ".gitignore", copy)  # hatch leaves out what this names
    if way == "wheel":
        if not shutil.which("npm"):
            pytest.skip("install Node.js and npm")
        # By way of the source distribution. The other way shows that an isolated build works.
        run(sys.executable, "-m", "build", "--no-isolation", copy)
        [package] = copy.glob("dist/*.whl")
    else:
        author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        for step in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Test"]):
            run("git", *step, cwd=copy)
        package = f"git+{copy.as_uri()}"
        hide_node(monkeypatch, tmp_path / "bin")
    install(package, tmp_path / "venv")
    shutil.rmtree(copy)
    grader.env.pop("PYTHONDONTWRITEBYTECODE", None)
    grader.env.pop("PYTHONPATH", None)  # it could lead back to the checkout

    def installed(*arguments):
        return run(tmp_path / "venv/bin/grader", *arguments, cwd=tmp_path, env=grader.env)

    assert f"code editor: {'built' if way == 'wheel' else 'not built'}" in installed("doctor")
    file = grader.write("s1.py", RIGHT)
    assert "10/10" in installed("grade", "hidato", file)
    installed("assign", "cs/week1", "hidato")
    assert "10/10" in installed("submit", "cs/week1", file, "--wait")
    assert "week10" in installed("push", "first-course", "--dry-run")
    assert "tool-library passes" in installed("check", "tool-library")
    python = tmp_path / "venv/bin/python"
    run(python, "-c", "import worker.app, grader.web.app", cwd=tmp_path, env=grader.env)
    for_developers = subprocess.run([python, "-c", "import hypothesis"], capture_output=True)
    assert b"No module" in for_developers.stderr
    tests = grader.write("test_one.py", "import one\ndef test_f(): assert one.f() == 1")
    solution = grader.write("one.py", "def f(): return 1")
    assert "lab passes" in installed("new", "lab", "--from", solution, "--tests", tests)
