"""What runs in the two children. Each has a template of its own, which has imported its side."""
