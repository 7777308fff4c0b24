"""A plot is not drawn, and costs no marks."""

import json

from tests.support.samples import doubling

PLOTTING = """
import matplotlib.pyplot as plt
import seaborn as sns
from matplotlib.patches import Circle
plt.rcParams["figure.dpi"] = 200

def double(n):
    with plt.style.context("ggplot"):
        figure, ((a, b), (c, d)) = plt.subplots(2, 2)
    (line,) = a.plot([0, n], label="n")
    for bar in sns.barplot(x=[n]).patches:
        b.text(bar.get_x() + bar.get_width() / 2, 0, f"{bar.get_height():.1f}")
    c.add_patch(Circle((0, 0), n))
    plt.ylim(0, max(plt.ylim()[1], 10))
    plt.show()
    return 2 * n

double(3)
"""


def test_a_notebook_with_plots_gets_full_marks_and_no_remark(judge_for):
    judge = judge_for(doubling())
    cells = [{"cell_type": "code", "source": code} for code in ("%matplotlib inline", PLOTTING)]
    for source in (json.dumps({"cells": cells}), PLOTTING):
        verdict = judge(source)
        assert (verdict.score, verdict.notes) == (10, ())
    returned = judge(PLOTTING.replace("return 2 * n", "return line")).functions[0]
    assert (returned.score, returned.counterexample.got) == (0, "<Plot>")
