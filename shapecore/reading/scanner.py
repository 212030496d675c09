"""Lines of numbers, of any lengths, from bytes.

Parsing is most of the time from an OFF file to its images. NumPy's parser holds the GIL and wants
lines of one length, which polygons and colours break, so this one is compiled.
"""

import re

import numba
import numpy as np

from shapecore.shape import ShapeError

NEWLINE, RETURN, SPACE, TAB, HASH, PLUS, MINUS, POINT, COMMA, ZERO, NINE, SMALL_E, BIG_E = b"\n\r \t#+-.,09eE"
POWERS = np.array([float(10**k) for k in range(301)])


def scan(text: bytes, start: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """All the numbers from `start` on, and `starts`: line k holds `numbers[starts[k]:starts[k + 1]]`.

    Empty lines and `#` comments are passed over. The decimal mark is a point or a comma.
    """
    numbers, starts, bad = _scan(np.frombuffer(text, np.uint8), start)
    if bad >= 0:
        word = re.split(rb"\s", text[bad : bad + 30])[0].decode(errors="replace")
        raise ShapeError(f"line {len(text[: bad + 1].splitlines())} has {word!r} where a number should be")
    return numbers, starts


@numba.njit(cache=True, nogil=True)
def _scan(text: np.ndarray, at: int) -> tuple[np.ndarray, np.ndarray, int]:
    numbers = np.empty(len(text) // 2 + 1)  # the most that can fit; untouched pages cost no memory
    starts = np.empty(len(text) // 2 + 2, np.int64)
    count, lines, new_line = 0, 0, True
    while at < len(text):
        byte = text[at]
        if byte == SPACE or byte == TAB:
            at += 1
        elif byte == NEWLINE or byte == RETURN:
            at, new_line = at + 1, True
        elif byte == HASH:
            while at < len(text) and text[at] != NEWLINE and text[at] != RETURN:
                at += 1
        else:
            value, end = _number(text, at)
            if end == at or (_peek(text, end) > SPACE and text[end] != HASH):
                return numbers[:0], starts[:0], at
            if new_line:
                starts[lines], lines, new_line = count, lines + 1, False
            numbers[count], count, at = value, count + 1, end
    starts[lines] = count
    return numbers[:count], starts[: lines + 1], -1


@numba.njit(inline="always")
def _peek(text: np.ndarray, at: int) -> int:
    return text[numba.uint64(at)] if at < len(text) else NEWLINE


@numba.njit(inline="always")
def _number(text: np.ndarray, start: int) -> tuple[float, int]:
    """The number at `start` and where it ends, which is `start` itself if there is none."""
    at = start + (text[start] == MINUS or text[start] == PLUS)
    mantissa, exponent, digits, fraction = 0, 0, 0, 0
    while True:
        byte = _peek(text, at)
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
        sign = _peek(text, at + 1)
        at += 1 + (sign == MINUS or sign == PLUS)
        power, first = 0, at
        while ZERO <= _peek(text, at) <= NINE:
            power, at = min(power * 10 + (text[at] - ZERO), 9999), at + 1
        exponent += -power if sign == MINUS else power
        digits *= at > first
    scale = POWERS[min(abs(exponent), 300)]
    value = mantissa / scale if exponent < 0 else mantissa * scale
    return (-value if text[start] == MINUS else value), (at if digits else start)
