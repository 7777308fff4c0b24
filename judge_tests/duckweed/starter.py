pond = int(input())
weed = int(input())
eaten = int(input())

# Go from day to day with a while loop. When would that loop never end?
