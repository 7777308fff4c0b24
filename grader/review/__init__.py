"""What staff see of a class, and the comments that they write."""
