def digit_sum(n):
    def add_up(text, so_far):
        return add_up(text[1:], so_far + int(text[0])) if text else so_far

    return add_up(str(n), 0)


if __name__ == "__main__":
    for number in (0, 1907):
        print(digit_sum(number))
