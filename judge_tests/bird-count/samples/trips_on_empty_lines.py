def most_seen(filename):
    most = {}
    with open(filename) as file:
        for line in file:
            words = line.split()
            if line != "" and line[0] != "#":
                bird = " ".join(words[1:])
                if bird not in most or int(words[0]) > most[bird]:
                    most[bird] = int(words[0])
    return most
