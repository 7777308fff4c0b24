loss = int(input())
days = int(input())
time = 720 - loss * days
hours = time // 60
minutes = time % 60
print(f"{hours} h {minutes} min")
