def main():
    with open("diary.txt", "a+") as diary:
        for line in iter(lambda: input("Command: "), "quit"):
            word, _, text = line.partition(" ")
            if word == "add":
                diary.write(text + "\n")
            else:
                diary.seek(0)
                for each in diary:
                    print(each.rstrip())


main()
