"""The score that counts: terms, standings, what a student may see, and the audit trail."""
