def digit_sum(n, again=True):
    return digit_sum(n, False) if again else sum(map(int, str(n)))
