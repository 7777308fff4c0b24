"""`grader new`: from a solution to an exercise's files. The solution runs only in the sandbox."""
