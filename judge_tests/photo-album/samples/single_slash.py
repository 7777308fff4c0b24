photo = int(input("Photo: "))
page = (photo - 1) / 12 + 1
row = (photo - 1) // 3 % 4 + 1
column = (photo - 1) % 3 + 1
print("Page:", page)
print("Row:", row)
print("Column:", column)
