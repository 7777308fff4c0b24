loss = int(input())
days = int(input())
shown = (12 * 60 - loss * days) % (24 * 60)
print(shown // 60, "h", shown % 60, "min")
