"""Exercises with numpy and pandas: what is accepted, and how a wrong answer is shown."""

import numpy as np
import pandas as pd
import pytest

from grader.errors import ExerciseError
from grader.exercises.display import show
from grader.exercises.manifest import parse_manifest
from grader.feedback.catalogue import sentence
from grader.judging.verdict import Status
from grader.language import Language
from grader.sandbox import arrays
from grader.sandbox.child import SandboxError
from grader.sandbox.inside.real_arrays import RealArrays
from grader.sandbox.launcher import Sandbox
from grader.sandbox.protocol import Tier
from grader.sandbox.values import MalformedError, decode, encode
from tests.support.kinds import judging
from tests.support.samples import exercise_of
from tests.support.scaffolds import made_from

NUMPY = "import numpy as np\n"
MATRICES = exercise_of(
    'packages = ["numpy"]\n[functions.centred]\npoints = 10',
    "def centred(m): return m - m.mean(axis=0)",
    """
    import numpy as np
    @cases("centred")
    def matrices(rng):
        for size in range(3, 9):
            yield np.array([[rng.randint(1, 9) for _ in range(size)] for _ in range(3)])
    @valid("centred")
    def has_cells(m): return m.size > 0
    """,
)
TABLES = exercise_of(
    'packages = ["pandas"]\n[functions.adults]\npoints = 5\n[functions.sizes]\npoints = 5',
    """
    def adults(people): return people[people.age >= 18].sort_values("age").reset_index(drop=True)
    def sizes(people): return people.groupby("town").size()
    """,
    """
    import pandas as pd
    AGES = range(14, 24)
    @cases("adults", "sizes")
    def tables(rng):
        for _ in range(10):
            yield pd.DataFrame({"town": rng.choices("ab", k=6), "age": rng.sample(AGES, 6)})
    @valid("adults")
    def has_no_ties(people): return people.age.is_unique
    """,
)


@pytest.fixture(scope="module")
def matrices(sandbox):
    with judging(sandbox, MATRICES) as judge:
        yield lambda body: judge(f"{NUMPY}def centred(m): {body}").functions[0]


@pytest.fixture(scope="module")
def tables(sandbox):
    with judging(sandbox, TABLES) as judge:
        yield judge


@pytest.mark.slow
@pytest.mark.parametrize(
    "body",
    [
        "return np.array([[x - sum(c) / len(c) for x in c] for c in m.T]).T",
        "return (np.eye(len(m)) - 1 / len(m)) @ m",
        "return np.fft.ifft(np.fft.fft(m - np.polynomial.Polynomial([0, 1])(m.mean(0)))).real",
    ],
)
def test_any_way_to_the_same_numbers_is_right(matrices, body):
    assert matrices(body).status == "correct"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ("return (m - m.mean(0)).T", "rows and columns swapped"),
        ("return (m - m.mean(0)).ravel()", "has the shape `(1,)`, and it should have the shape"),
        ("return (m - m.mean(0)).tolist()", "`ndarray`"),
        ("return m - m.mean()", "The first difference is at `[0, 0]`"),
    ],
)
def test_a_wrong_array_is_told_how_it_differs(matrices, body, hint):
    assert hint in sentence(matrices(body).hint, Language.EN)


@pytest.mark.slow
def test_a_counterexample_is_small_and_can_be_pasted(matrices):
    example = matrices("return m - m.mean()").counterexample
    assert example.call == f"{NUMPY}centred(np.array([[0, 1]]))"
    assert (example.expected, example.got) == ("[[0.0, 0.0]]", "[[-0.5, 0.5]]")


@pytest.mark.slow
def test_a_changed_array_and_a_huge_one_are_noticed(matrices):
    changing = matrices("answer = m - m.mean(0); m[0] += 1; return answer")
    assert [note.id for note in changing.notes] == ["changed"]
    assert matrices("return np.broadcast_to(0, (10**5, 10**5))").hint.id == "answer_too_large"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("import pandas", "ModuleNotFoundError"),
        ("import sqlalchemy", "ModuleNotFoundError"),
        ("open(np.__path__[0] + '/../six.py')", "PermissionError"),
        ("import os; os.listdir(np.__path__[0] + '/..')", "PermissionError"),
    ],
)
def test_nothing_else_that_is_installed_can_be_reached(matrices, code, error):
    assert matrices(code).counterexample.got.startswith(error)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "hint"),
    [
        ((".reset_index(drop=True)", ""), "table_index"),
        (("drop=True", "drop=False"), "table_columns"),
        ((">=", ">"), "table_rows"),
        (('"age")', '"age", ascending=False)'), "table_order"),
        (("drop=True)", 'drop=True).assign(town="a")'), "array_cell"),
    ],
)
def test_a_wrong_table_is_told_how_it_differs(tables, change, hint):
    assert tables(TABLES.files["reference.py"].replace(*change)).functions[0].hint.id == hint


@pytest.mark.slow
def test_a_table_is_shown_in_rows_and_an_error_at_the_students_line(tables):
    reference = TABLES.files["reference.py"]
    example = tables(reference.replace(".reset_index(drop=True)", "")).functions[0].counterexample
    assert example.call.endswith("adults(pd.DataFrame({'town': ['', ''], 'age': [0, 18]}))")
    assert example.got.split("\n") == ["   'town'  'age'", "1      ''     18"]
    missing = tables("def adults(people):\n    return people['aeg']").functions[0]
    assert [line.number for line in missing.counterexample.trace] == [2]


@pytest.mark.slow
def test_the_name_of_a_series_and_a_plot_do_not_count(tables):
    source = """
        def sizes(people):
            counts = people.town.value_counts().sort_index().astype(float)
            counts.plot(kind="bar").set_title(str(people.describe()))
            return counts
    """
    assert tables(source).functions[1].status == "correct"


@pytest.mark.slow
def test_files_chance_and_helpers_work_with_arrays(sandbox):
    reference = """
        import numpy as np
        def load(name): return np.loadtxt(name, delimiter=",")
        def double(a): a *= 2
        def total(a):
            double(a := a.copy())
            return a.sum(axis=0)
        def pick(a): return np.random.default_rng().choice(a.ravel())
    """
    exercise = exercise_of(
        """
        packages = ["numpy"]
        [functions]
        load = { points = 1 }
        double = { points = 1, changing_arguments = "compared" }
        total = { points = 1, uses = ["double"] }
        pick = { points = 1, draws = 20 }
        """,
        reference,
        """
        import numpy as np
        @cases("load")
        def files(rng): yield call("a.csv", files={"a.csv": "1,2\\n3,4\\n"})
        @cases("double", "total", "pick")
        def same_bytes(rng): yield from (np.arange(6).reshape(shape) for shape in ((2, 3), (3, 2)))
        @checker("pick")
        def vary(answers, a): return len(set(answers)) > 1 and np.isin(answers, a).all()
        """,
    )
    with judging(sandbox, exercise) as judge:
        assert judge(reference).status is Status.CORRECT
        verdict = judge(reference.replace("*= 2", "+= 2").replace("choice(a.ravel())", "choice(1)"))
        statuses = [each.status for each in verdict.functions]
        assert statuses == ["correct", "wrong", "follow_through", "wrong"]


@pytest.mark.slow
def test_new_asks_for_numpy_and_draws_arrays_like_the_example(sandbox):
    source = '''
        import numpy as np
        def spread(values):
            """
            >>> int(spread(np.array([3, 1, 7])))
            6
            """
            return values.max() - values.min()
    '''
    with made_from(sandbox, source) as (own, judge):
        assert 'packages = ["numpy"]' in own.files["exercise.toml"]
        assert judge(f"{NUMPY}spread = np.ptp").status is Status.CORRECT
        wrong = judge("def spread(values): return values.max()").functions[0]
        assert wrong.counterexample.call == f"{NUMPY}spread(np.array([1]))"


@pytest.mark.slow
def test_new_draws_any_shape_and_leaves_out_a_division_by_zero(sandbox):
    source = '''
        import numpy as np
        def scaled(a):
            """
            >>> scaled(np.array([[1.0, 2.0], [3.0, 6.0]])).tolist()
            [[1.0, 1.0], [3.0, 3.0]]
            """
            return a / a.std(axis=0)
    '''
    careful = f"{NUMPY}def scaled(a): return a / np.where(a.std(0) == 0, 1, a.std(0))"
    square = f"{NUMPY}def scaled(a): return a / [a[:, n].std() for n in range(len(a))]"
    with made_from(sandbox, source) as (_, judge):
        assert (judge(careful).status, judge(square).status) == (Status.CORRECT, Status.WRONG)


VALUES = [
    np.arange(6, dtype="uint8").reshape(2, 3),
    np.array([1.5, np.nan, -np.inf]),
    np.array(["a", "bc"]),
    np.empty((0, 3)),
    np.array(["2020-01-02"], dtype="datetime64[D]"),
    pd.Series([1, None], index=pd.Index(["a", "b"], name="key"), name="n", dtype="Int64"),
    pd.DataFrame({"a": pd.to_datetime(["2020-01-02", None]), "b": pd.Categorical(["x", "y"])}),
    pd.DataFrame({"a": [1, 2], "b": ["x", None], "c": [True, False]}).set_index(["a", "c"]),
    pd.DataFrame({"a": pd.Series([], dtype="int64")}),
]


@pytest.mark.parametrize("value", VALUES, ids=range(len(VALUES)))
def test_a_value_comes_back_from_its_text_and_from_its_code(value, monkeypatch):
    monkeypatch.setattr(arrays, "CONVERTER", RealArrays())
    text = encode(value)
    with arrays.as_records():
        code = show(decode(text), 1000)
    scope = {"np": np, "pd": pd}
    exec("from datetime import *", scope)
    assert encode(decode(text)) == encode(eval(code, scope)) == text


@pytest.mark.parametrize(
    "text",
    [
        '["array","int64",["t",2],["t",1]]',
        '["array","U999999999",["t",1],["t","a"]]',
        '["array","int64",["t"],["t",1]]',
        '["array","int64",["t",-1,-1],["t",1]]',
        '["array","int64"]',
        '["frame",["t","a"],["t","int64"],["t",["t",1]],["t"],["t",null]]',
        '["series",["t"],["t"],["t"],["t"],["t",null]]',
    ],
)
def test_an_array_that_cannot_be_is_malformed(text):
    with pytest.raises(MalformedError):
        decode(text)


def test_only_known_packages_can_be_asked_for():
    manifest = 'title = "T"\npackages = [{}]\n[program]\npoints = 1'
    assert parse_manifest(manifest.format('"pandas"')).packages == ("numpy", "pandas")
    with pytest.raises(ExerciseError, match=r"line 2: .* plots need none"):
        parse_manifest(manifest.format('"matplotlib"'))


@pytest.mark.slow
def test_without_landlock_a_package_is_refused():
    with Sandbox(Tier.SECCOMP) as sandbox, pytest.raises(SandboxError, match="takes Landlock"):
        sandbox.with_packages(("numpy",)).start()
