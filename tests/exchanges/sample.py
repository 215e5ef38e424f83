"""The module of the recorded exchanges. Each language has its own version, under its own file name."""

pushed = 0
calls = 0


class Node:
    def __init__(self, value, next=None):
        self.value, self.next = value, next


class Tally:
    def __init__(self, total):
        self.total = total

    def add(self, amount):
        self.total += amount


def same(value):
    return value


def doubled(number):
    return 2 * same(number)


def push(items, item):
    global pushed
    items.append(item)
    pushed += 1
    print(item)


def count():
    global calls
    calls += 1
    return calls


def greet():
    print("Hello,", input("Name: "))


def fail():
    raise ValueError("no")


def spin():
    while True:
        pass
