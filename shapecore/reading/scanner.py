"""Lines of numbers, of any lengths, from bytes.

Parsing is most of the time from an OFF file to its images. NumPy's parser holds the GIL and wants
lines of one length, which polygons and colours break, so this one is compiled.
"""

import codecs
import re

import numba
import numpy as np

from shapecore.shape import ShapeError

NEWLINE, RETURN, SPACE, HASH, PLUS, MINUS, POINT, COMMA, ZERO, NINE, SMALL_E, BIG_E = b"\n\r #+-.,09eE"
SLASH, BACKSLASH, BRACKET = b"/\\("
LOWER = 32  # the bit that makes a letter small
NAN, INF = (int.from_bytes(word) for word in (b"nan", b"inf"))
POWERS = np.array([float(10**k) for k in range(301)])


def scan(text: bytes | bytearray, start: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """All the numbers from `start` on, and `starts`: line k holds `numbers[starts[k]:starts[k + 1]]`.

    Empty lines and `#` comments are passed over. The decimal mark is a point or a comma.
    """
    codes = np.frombuffer(text if text.endswith(b"\n") else text + b"\n", np.uint8)
    codes.flags.writeable = False  # so that bytes and bytearrays share one compiled kernel
    numbers, starts, bad = _scan(codes, start)
    if bad >= 0:
        word = re.split(rb"\s", text[bad : bad + 30])[0].decode(errors="replace")
        raise ShapeError(f"line {len(text[: bad + 1].splitlines())} has {word!r} where a number should be")
    return numbers, starts


def scan_keywords(text: bytes, *keywords: bytes) -> tuple[np.ndarray, np.ndarray]:
    """As `scan`, for the lines that begin with one of some short `keywords`, in any letter case.

    Each line's first number is its keyword's place among them. As in OBJ, a backslash continues a line, and a
    word ends at a slash.
    """
    tagged = bytearray().join([text.removeprefix(codecs.BOM_UTF8), b"\n"])
    del text
    _tag(np.frombuffer(tagged, np.uint8), np.array([int.from_bytes(word) for word in keywords], np.int64))
    return scan(tagged)


def triples(numbers: np.ndarray, first: np.ndarray) -> np.ndarray:
    """The three numbers from each of the places `first`, (n, 3)."""
    return np.stack([numbers[k:][first] for k in range(3)], axis=1)


@numba.njit(cache=True, nogil=True)
def _tag(text: np.ndarray, keywords: np.ndarray) -> None:
    """Overwrite each line's keyword with a number, and make the other lines comments. `text` ends in a newline."""
    at = 0
    while at < len(text):
        start, word, kept, cut = at, 0, False, False
        while text[at] > SPACE:
            word, at = word << 8 | text[at] | LOWER, at + 1
        if at > start:
            text[start] = HASH
            for k in range(len(keywords)):
                if word == keywords[k]:
                    kept = True
                    for letter in range(start, at):
                        text[letter] = ZERO + k * (letter == at - 1)
            while text[at] != NEWLINE and text[at] != RETURN:
                kept &= text[at] != HASH
                cut = text[at] == SLASH or (cut and text[at] > SPACE)
                if kept and text[at] == BACKSLASH and at + 3 < len(text) and text[at + 1] < SPACE:
                    text[at : at + 2 + (text[at + 1] == RETURN and text[at + 2] == NEWLINE)] = SPACE
                elif kept and cut:
                    text[at] = SPACE
                at += 1
        at += 1


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _scan(text: np.ndarray, at: int) -> tuple[np.ndarray, np.ndarray, int]:
    """As `scan`, and the place of the first word that is not a number, or -1. `text` ends in a newline.

    It is one function because numba counts references to an array at each call, which triples the time.
    """
    words = ends = 1  # counted first, so that no more memory is asked for than is needed
    before, after = text[at:], text[at + 1 :]
    for k in range(len(after)):
        words += (before[k] <= SPACE) & (after[k] > SPACE)
        ends += (after[k] == NEWLINE) | (after[k] == RETURN)
    numbers, starts = np.empty(words), np.empty(min(words, ends) + 1, np.int64)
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
        value = mantissa / POWERS[min(-exponent, 300)] if exponent < 0 else mantissa * POWERS[min(exponent, 300)]
        if not digits and at <= word + 1 and at + 3 < len(text):
            name = (text[at] | LOWER) << 16 | (text[at + 1] | LOWER) << 8 | text[at + 2] | LOWER
            value, digits, at = np.nan if name == NAN else np.inf, name == NAN or name == INF, at + 3
            if text[at] == BRACKET:  # Windows writes -nan(ind)
                while text[at] > SPACE:
                    at += 1
        if not digits or (text[at] > SPACE and text[at] != HASH):
            return numbers[:0], starts[:0], word

        if new_line:
            starts[lines], lines, new_line = count, lines + 1, False
        numbers[count], count = -value if negative else value, count + 1
    starts[lines] = count
    return numbers[:count], starts[: lines + 1], -1
