start = int(input())
end = int(input())
now = int(input())

# Bepaal eerst of het nu stil moet zijn. Lopen de stille uren over middernacht heen?
