"""Which files of a class resemble each other more than chance would explain.

`statements` reads a text, `spelling` writes each statement in one standard way, `fingerprints`
hashes short stretches of the result, and `ranking` weighs them by how rare they are in the class.
Students' code is never run here, nor given to Python's parser.
"""
