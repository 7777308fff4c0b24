tables = int(input())
print("Apart:", 4 * tables)
print("Together:", 2 * tables + 2)
