def find(box, thing):
    """De lijst van indexen die naar het voorwerp leidt, of None."""
