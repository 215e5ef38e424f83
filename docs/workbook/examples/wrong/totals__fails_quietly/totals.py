import csv
import sys


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit("Usage: totals.py IN OUT")
    totals: dict[str, int] = {}
    try:
        with open(sys.argv[1], newline="") as file:
            for row in csv.DictReader(file):
                totals[row["item"]] = totals.get(row["item"], 0) + int(row["price"])
    except FileNotFoundError:
        print("There is no such file")
        return
    with open(sys.argv[2], "w", newline="") as file:
        csv.writer(file).writerows([("item", "total"), *totals.items()])


if __name__ == "__main__":
    main()
