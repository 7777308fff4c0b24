from grader.authoring import mistake


@mistake(
    "repair",
    en="A reading of 0 is a real reading, but in a condition 0 counts as false, just as `None` "
    "does. Test with `is None` or `is not None`.",
    nl="Een meting van 0 is een echte meting, maar in een voorwaarde telt 0 als onwaar, net als "
    "`None`. Test met `is None` of `is not None`.",
)
def zero_is_no_reading(readings: list[int | None]) -> int:
    filled = 0
    for index in range(1, len(readings)):
        if readings[index] is None and readings[index - 1]:
            readings[index] = readings[index - 1]
            filled += 1
    return filled
