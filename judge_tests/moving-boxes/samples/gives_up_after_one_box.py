def find(box, thing):
    for i in range(len(box)):
        if isinstance(box[i], list):
            route = find(box[i], thing)
            if route is not None:
                return [i] + route
            return None
        if box[i] == thing:
            return [i]
    return None
