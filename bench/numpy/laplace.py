"""Prints the median nanoseconds a value of adding NumPy's Laplace noise to an array:  laplace.py SIZE SCALE"""
import statistics
import sys
import time

import numpy


def nanoseconds_a_value(size: int, scale: float) -> float:
    generator = numpy.random.default_rng()
    values = numpy.full(size, 100.0)
    # Small arrays are noised many times in a round, so that the clock's own cost does not count.
    calls = max(1, 2**18 // size)
    rounds: list[float] = []
    deadline = time.perf_counter() + 0.3
    while len(rounds) < 3 or time.perf_counter() < deadline:
        start = time.perf_counter_ns()
        for _ in range(calls):
            values += generator.laplace(0.0, scale, size)
        rounds.append((time.perf_counter_ns() - start) / (calls * size))
    return statistics.median(rounds)


print(nanoseconds_a_value(int(sys.argv[1]), float(sys.argv[2])))
