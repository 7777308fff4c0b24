def most_seen(filename):
    most = {}
    with open(filename) as file:
        for line in file:
            words = line.split()
            if len(words) > 0 and line[0] != "#":
                bird = words[1]
                if bird not in most or int(words[0]) > most[bird]:
                    most[bird] = int(words[0])
    return most
