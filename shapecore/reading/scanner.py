"""Lines of numbers, of any lengths, from bytes.

Parsing is most of the time from an OFF file to its images. NumPy's parser holds the GIL and wants
lines of one length, which polygons and colours break, so this one is compiled.
"""

import re

import numba
import numpy as np

from shapecore.shape import ShapeError

NEWLINE, RETURN, SPACE, HASH, PLUS, MINUS, POINT, COMMA, ZERO, NINE, SMALL_E, BIG_E = b"\n\r #+-.,09eE"
POWERS = np.array([float(10**k) for k in range(301)])


def scan(text: bytes, start: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """All the numbers from `start` on, and `starts`: line k holds `numbers[starts[k]:starts[k + 1]]`.

    Empty lines and `#` comments are passed over. The decimal mark is a point or a comma.
    """
    numbers, starts, bad = _scan(np.frombuffer(text + b"\n", np.uint8), start)
    if bad >= 0:
        word = re.split(rb"\s", text[bad : bad + 30])[0].decode(errors="replace")
        raise ShapeError(f"line {len(text[: bad + 1].splitlines())} has {word!r} where a number should be")
    return numbers, starts


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _scan(text: np.ndarray, at: int) -> tuple[np.ndarray, np.ndarray, int]:
    """As `scan`, and the place of the first word that is not a number, or -1. `text` ends in a newline.

    It is one function because numba counts references to an array at each call, which triples the time.
    """
    numbers = np.empty(len(text) // 2 + 1)  # the most that can fit; untouched pages cost no memory
    starts = np.empty(len(text) // 2 + 2, np.int64)
    count, lines, new_line = 0, 0, True
    while at < len(text):
        byte = text[at]
        if byte <= SPACE:
            at, new_line = at + 1, new_line or byte == NEWLINE or byte == RETURN
            continue
        if byte == HASH:
            while text[at] != NEWLINE and text[at] != RETURN:
                at += 1
            continue

        word, negative = at, byte == MINUS
        at += negative or byte == PLUS
        mantissa, exponent, digits, fraction = 0, 0, 0, 0
        while True:
            byte = text[at]
            if ZERO <= byte <= NINE:
                digits += 1
                if mantissa < 10**17:
                    mantissa, exponent = mantissa * 10 + (byte - ZERO), exponent - fraction
                else:  # more digits than a float holds
                    exponent += 1 - fraction
            elif (byte == POINT or byte == COMMA) and not fraction:
                fraction = 1
            else:
                break
            at += 1
        if byte == SMALL_E or byte == BIG_E:
            sign = text[at + 1]
            at += 1 + (sign == MINUS or sign == PLUS)
            power, first = 0, at
            while ZERO <= text[at] <= NINE:
                power, at = min(power * 10 + (text[at] - ZERO), 9999), at + 1
            exponent += -power if sign == MINUS else power
            digits *= at > first
        if not digits or (text[at] > SPACE and text[at] != HASH):
            return numbers[:0], starts[:0], word

        value = mantissa / POWERS[min(-exponent, 300)] if exponent < 0 else mantissa * POWERS[min(exponent, 300)]
        if new_line:
            starts[lines], lines, new_line = count, lines + 1, False
        numbers[count], count = -value if negative else value, count + 1
    starts[lines] = count
    return numbers[:count], starts[: lines + 1], -1
