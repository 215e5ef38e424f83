from pathlib import Path

DIARY = Path("diary.txt")

if __name__ == "__main__":
    while (command := input()) != "quit":
        if command.startswith("add "):
            with DIARY.open("a") as file:
                print(command.removeprefix("add "), file=file)
        elif DIARY.exists():
            print(DIARY.read_text(), end="")
