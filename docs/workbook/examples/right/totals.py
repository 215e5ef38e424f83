import os
import sys
from collections import Counter

_, *paths = sys.argv
if len(paths) != 2 or not os.path.exists(paths[0]):
    print("Give a file to read, and one to write.")
    sys.exit(2)
totals = Counter()
with open(paths[0]) as source:
    for line in source.read().splitlines()[1:]:
        item, price = line.split(",")
        totals[item] += int(price)
with open(paths[1], "w") as target:
    target.write("\n".join(["item,total", *(f"{item},{total}" for item, total in totals.items())]))
