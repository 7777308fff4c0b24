"""Help that takes runs of its own, and so is given only when it is asked for.

`where` finds the few small edits after which a student's own code passes. `watching` records a call
line by line. `trying` runs a student's own call or input. None of these makes or changes a verdict.
"""
