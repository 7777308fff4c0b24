import pytest
from fees import fee
from tools import DAY_RATES


@pytest.mark.parametrize(
    ("days", "paid"), [(0, 0), (3, 3), (5, 4), (7, 4), (8, 5), (13, 8), (30, 18)]
)
def test_no_week_costs_more_than_four_days(days: int, paid: int) -> None:
    assert fee("spade", days) == 50 * paid


@pytest.mark.parametrize("tool", sorted(DAY_RATES))
def test_each_tool_has_its_own_rate(tool: str) -> None:
    assert fee(tool, 1) == DAY_RATES[tool]
