"""What the tests of recordings share."""

import csv
import random


def read_rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0].keys())
        writer.writeheader()
        writer.writerows(rows)
    return path


def add_noise(source, path, ranges, seed):
    """Normal noise, whose deviation is 1% of each sense's range."""
    dice, rows = random.Random(seed), read_rows(source)
    for row in rows:
        for name, width in ranges.items():
            row[name] = float(row[name]) + dice.gauss(0, 0.01 * width)
    return write_rows(path, rows)
