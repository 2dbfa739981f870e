"""Random decisions that can be replayed and made simpler.

Everything generated is a function of a list of numbers, in which 0 always picks the simplest alternative. So a failing
case shrinks by deleting and lowering numbers, and what comes out is always well formed."""


class Choices:
    def __init__(self, random=None, replay=()):
        self.random, self.replay, self.made = random, replay, []

    def below(self, bound):
        if self.random is not None:
            value = int(self.random.random() * bound)
        else:
            value = min(self.replay[len(self.made)], bound - 1) if len(self.made) < len(self.replay) else 0
        self.made.append(value)
        return value

    def chance(self, percent):
        return self.below(100) >= 100 - percent

    def pick(self, items):
        return items[self.below(len(items))]

    def several(self, make, least, most):
        return [make() for _ in range(least + self.below(most - least + 1))]


def simpler(numbers):
    for size in (32, 8, 4, 2, 1):
        for start in range(len(numbers) - 1, -1, -max(1, size // 4)):
            yield numbers[:start] + numbers[start + size:]
            if any(numbers[start:start + size]):
                yield numbers[:start] + [0] * len(numbers[start:start + size]) + numbers[start + size:]


def shrink(numbers, still_fails, attempts=3000):
    """`still_fails` replays a list, and returns the numbers that it used if the failure remains."""
    candidates = simpler(numbers)
    for _ in range(attempts):
        candidate = next(candidates, None)
        if candidate is None:
            break
        used = still_fails(candidate)
        if used is not None and (len(used), used) < (len(numbers), numbers):
            numbers, candidates = used, simpler(used)
    return numbers
