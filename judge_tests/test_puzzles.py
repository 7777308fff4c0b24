"""The puzzles' generators and rules, against brute force that shares no code with them."""

import sys
from importlib import import_module
from itertools import pairwise, permutations
from random import Random
from types import SimpleNamespace

import pytest

from grader import authoring
from grader.exercises.exercise import built_in, load_exercise

KINDS = ("hidato", "numbrix", "hex")


@pytest.fixture
def code_of(tmp_path, monkeypatch):
    """An exercise's modules, in this process. Several exercises have modules of one name."""
    names = []

    def load(exercise):
        for file, text in load_exercise(built_in()[exercise]).files.items():
            (tmp_path / file).write_text(text)
            if file.endswith(".py") and "starter" not in file:
                names.append(file.removesuffix(".py"))
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setattr(authoring, "REGISTRY", authoring.Registry())
        return SimpleNamespace(**{name: import_module(name) for name in names})

    yield load
    for name in names:
        sys.modules.pop(name, None)


def touch(kind, a, b):
    """By the distance between their centres."""
    odd_row_shift, row_height = (0.5, 0.75**0.5) if kind == "hex" else (0, 1)
    p, q = (complex(c + odd_row_shift * (r % 2), r * row_height) for r, c in (a, b))
    return 0 < abs(p - q) < (1.5 if kind == "hidato" else 1.1)


def cells_of(rows):
    return {(r, c): n for r, row in enumerate(rows) for c, n in enumerate(row) if n is not None}


def chains(kind, rows):
    cells = cells_of(rows)
    near = {a: [b for b in cells if touch(kind, a, b)] for a in cells}
    given, found = set(cells.values()), [[cell] for cell in cells if cells[cell] == 1]
    for n in range(2, len(cells) + 1):
        wanted = n if n in given else 0
        found = [
            [*way, c] for way in found for c in near[way[-1]] if cells[c] == wanted and c not in way
        ]
    return found


def assert_unique(puzzle):
    [chain] = chains(puzzle.kind, puzzle.rows)
    assert {cell: n for n, cell in enumerate(chain, 1)} == cells_of(puzzle.solution)
    assert {1, len(chain)} <= set(cells_of(puzzle.rows).values())


@pytest.mark.parametrize("kind", KINDS)
def test_a_generated_puzzle_has_one_solution_and_no_number_to_spare(code_of, kind):
    generate, rng = code_of("hidato-solver").puzzles.generate, Random(kind)
    for _ in range(12):
        assert_unique(
            puzzle := generate(rng, kind, rng.randint(2, 4), rng.randint(2, 4), rng.randrange(3))
        )
        cells = cells_of(puzzle.rows)
        for spare in set(cells.values()) - {0, 1, len(cells)}:
            fewer = [[0 if n == spare else n for n in row] for row in puzzle.rows]
            assert len(chains(kind, fewer)) > 1


@pytest.mark.slow
def test_the_suites_puzzles_are_unique_and_need_each_rule(code_of):
    code = code_of("hidato-solver")
    for puzzle in code.cases.generated():
        assert_unique(puzzle)
    for rating, seeds in code.cases.SEEDS.items():
        assert {code.puzzles.rate(code.cases.seeded(seed)) for seed in seeds} == {rating}
    ratings = {code.puzzles.rate(puzzle) for puzzle in code.cases.generated()}
    assert ratings == {*code.puzzles.RULES, code.puzzles.PROBING}
    first_to_help = {next(code.puzzles.positions(*each))[0] for each in code.cases.on_the_way()}
    assert first_to_help == {*code.puzzles.RULES, None}


@pytest.mark.parametrize("kind", KINDS)
def test_no_rule_removes_a_true_number(code_of, kind):
    code, rng, removed = code_of("hidato-solver"), Random(kind), set()
    for _ in range(80):
        order = code.boards.chain(rng, kind, rng.randint(2, 4), rng.randint(2, 4), rng.randrange(3))
        assert all(touch(kind, a, b) for a, b in pairwise(order))
        options = code.cases.muddled(rng, order, rng.random() / 2, rng.random() * 0.6)
        a, b = rng.choices(range(len(order)), k=2)
        if rng.random() < 0.3:  # pairs seldom arise by chance
            options |= {order[n]: {a + 1, b + 1} for n in (a, b)}
        for name, rule in code.puzzles.RULES.items():
            for effects in rule(options, kind).values():
                removed.add(name)
                for cell, lost in effects.items():
                    assert lost and lost <= options[cell] - {order.index(cell) + 1}, (name, options)
    assert removed == set(code.puzzles.RULES)


def fillings(runs):
    """Row by row, through every order of digits, while no column repeats or overshoots."""
    across = [(total, cells) for total, cells in runs if cells[0][0] == cells[-1][0]]
    found = [{}]
    for total, cells in across:
        rows = [row for row in permutations(range(1, 10), len(cells)) if sum(row) == total]
        found = [f | dict(zip(cells, row, strict=True)) for f in found for row in rows]
        for clue, column in runs:
            if set(column) & set(cells):
                seen = ((f, [f[cell] for cell in column if cell in f]) for f in found)
                found = [
                    f
                    for f, digits in seen
                    if len(set(digits)) == len(digits)
                    and 0 <= clue - sum(digits) <= 9 * (len(column) - len(digits))
                ]
    return found


@pytest.mark.slow
def test_each_kakuro_has_one_solution_and_needs_what_it_is_listed_for(code_of):
    code = code_of("kakuro")
    puzzles, reference = code.puzzles, code.reference
    for level, grids in enumerate([puzzles.NARROWING, puzzles.PROBING, puzzles.SEARCHING]):
        assert grids
        for grid in grids:
            runs, solution = puzzles.runs_of(grid), puzzles.digits_of(grid)
            assert fillings(runs) == [solution]
            left = [
                step(runs, code.cases.fresh(runs)) for step in (reference.narrow, reference.probe)
            ]
            assert all(solution[cell] in options[cell] for options in left for cell in solution)
            assert sum(max(map(len, options.values())) > 1 for options in left) == level


def test_a_scramble_is_accepted_exactly_if_the_moves_reach_it(code_of):
    code = code_of("sudoku-shuffle")
    moves, start = code.reference, code.cases.legal(Random(0), 2)
    reached = [start]
    for grid in reached:
        swaps = [
            move(grid, i, i + 1) for move in (moves.swap_rows, moves.swap_columns) for i in (0, 2)
        ]
        swaps += [moves.swap_bands(grid, 0, 1), moves.swap_stacks(grid, 0, 1)]
        reached += [each for n, each in enumerate(swaps) if each not in reached + swaps[:n]]
    every = [[]]
    for _ in range(4):
        rows = list(map(list, permutations(range(1, 5))))
        every = [
            [*g, row]
            for g in every
            for row in rows
            if all(a != b for r in g for a, b in zip(r, row, strict=True))
        ]
    assert sum(map(moves.is_legal, every)) == 288 and len(reached) == 32
    assert sorted(grid for grid in every if code.checker.follows_from(grid, start)) == sorted(
        reached
    )
