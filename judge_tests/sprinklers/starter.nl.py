def dry_spots(lawn):
    """De (rij, kolom) van elke cel die geen enkele sproeier bereikt."""
