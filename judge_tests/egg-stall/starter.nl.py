filename = input()

# Een bestand openen kan een FileNotFoundError geven, en int() een ValueError.
