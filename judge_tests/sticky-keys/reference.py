tidy = ""
for character in input():
    if not (character.isalpha() and tidy.endswith(character * 2)):
        tidy += character
print(tidy)
