class compose:  # noqa: N801
    def __init__(self, outer, inner):
        self.outer, self.inner = outer, inner

    def __call__(self, value):
        return self.outer(self.inner(value))


def count_if(test, items):
    return len(list(filter(test, items)))
