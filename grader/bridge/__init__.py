"""Runs an instructor's pytest suite on a student's code, with the two in separate sandboxes.

    the tests' child    pytest, the tests, and a stand-in for the student's module
      parent              passes lines between the two, unread, and holds both to their limits
    the student's child the file, loaded as for any verdict

Whatever a test does to the stand-in is done to the real thing, one *step* at a time. A step may
lead to steps the other way, as when the student's code calls a function that it was given.

Plain values cross as copies. A list, dict or set is *shared*: for as long as both sides hold it,
each tells the other of its changes. Any other object stays where it is, and the other side gets a
*mirror* of it.

The student's child is hostile. It never has the tests' text, and the tests' child reports the
outcome. So the most that it can do is to choose its answers, and `inside/tests_side.py` limits
what those can be and what it can reach.

The templates import this package, so this file imports nothing.
"""
