"""Timing, and Markdown tables of it."""

import time


def timed(call, seconds=2.0, most_runs=200):
    """The best time of as many runs as fit in `seconds`, and the result."""
    time.sleep(0.15)  # lets the last library's threads stop spinning
    times = []
    while len(times) < most_runs and sum(times) < seconds:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
