import re
from collections import Counter

from tests.support.samples import ROOT


def test_no_two_classes_share_a_name():
    sources = [path.read_text() for path in (ROOT / "grader").rglob("*.py")]
    names = Counter(name for text in sources for name in re.findall(r"^class (\w+)", text, re.M))
    assert len(names) > 100
    assert [name for name, uses in names.items() if uses > 1] == []
