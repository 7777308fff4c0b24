"""Explains a failure from the answers that the judge has already, with no word from the author.

*When* is the simplest property of the input that parts the failing cases from the passing ones.
*How* is a relation between expected and got that all failures share or, for an exception, what it
means here. Both come from visible cases only, and need enough of them to rule out coincidence.
"""
