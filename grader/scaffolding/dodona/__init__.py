"""Makes an exercise of a Dodona exercise's folder.

`python_judge` and `tested` read the two forms of `evaluation/`. Input for a program becomes cases,
and calls become a pytest file. `folder` puts those together with the solution and the statement.
"""
