from grader.authoring import mistake


@mistake(
    "program",
    en="You use the shortest overlap, and not the longest.",
    nl="Je gebruikt de kortste overlap, en niet de langste.",
)
def shortest_overlap() -> None:
    first, second = input(), input()
    lengths = [n for n in range(1, len(second) + 1) if first.endswith(second[:n])]
    shared = min(lengths, default=0)
    print(first + second[shared:])
    print(shared)
