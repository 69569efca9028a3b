"""Turn the output of `tmux capture-pane -e -p` into a picture.

Usage: tmux capture-pane -e -p | python screenshot.py OUT.png [--light]
It needs the DejaVu Sans Mono font.
"""

import argparse
import re
import sys
from dataclasses import dataclass, replace

from PIL import Image, ImageDraw, ImageFont

Color = tuple[int, int, int]

CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 18, 10
DARK: Color = (22, 24, 29)
LIGHT: Color = (250, 250, 248)
SGR = re.compile(r"\x1b\[([\d;]*)m")
BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


@dataclass(frozen=True)
class Pen:
    color: Color | None = None
    bold: bool = False
    faint: bool = False
    reverse: bool = False


def palette(index: int) -> Color:
    """Return one of xterm's 256 colours."""
    if index < 16:
        on, off = (205, 0) if index < 8 else (255, 85)
        red, green, blue = (on if index >> bit & 1 else off for bit in range(3))
    elif index < 232:
        levels = ((index - 16) // 36, (index - 16) // 6 % 6, (index - 16) % 6)
        red, green, blue = (55 + 40 * level if level else 0 for level in levels)
    else:
        red = green = blue = 8 + 10 * (index - 232)
    return red, green, blue


def restyle(pen: Pen, sequence: str) -> Pen:
    """Apply the parameters of one SGR sequence."""
    codes = iter(int(code or 0) for code in sequence.split(";"))
    for code in codes:
        if code == 38 and next(codes) == 5:
            pen = replace(pen, color=palette(next(codes)))
        elif 30 <= code <= 37 or 90 <= code <= 97:
            pen = replace(pen, color=palette(code - 30 if code < 90 else code - 82))
        else:
            pen = {
                0: Pen(),
                1: replace(pen, bold=True),
                2: replace(pen, faint=True),
                7: replace(pen, reverse=True),
                22: replace(pen, bold=False, faint=False),
                27: replace(pen, reverse=False),
                39: replace(pen, color=None),
            }.get(code, pen)
    return pen


def parse(capture: str) -> list[list[tuple[str, Pen]]]:
    r"""Return the cells of each row. A tab stops at the last column, if not before.

    >>> [len(row) for row in parse("+----------+\n|\t\t|\n|\t|")]
    [12, 12, 9]
    """
    pen = Pen()
    rows = []
    lines = capture.splitlines()
    width = max((len(SGR.sub("", line)) for line in lines if "\t" not in line), default=0)
    for line in lines:
        row: list[tuple[str, Pen]] = []
        for match in re.finditer(SGR.pattern + "|(.)", line):
            if match[2] == "\t":
                gap = 8 - len(row) % 8
                room = width - 1 - len(row)
                row += [(" ", pen)] * (room if 0 < room < gap else gap)
            elif match[2]:
                row.append((match[2], pen))
            else:
                pen = restyle(pen, match[1])
        rows.append(row)
    return rows


def render(rows: list[list[tuple[str, Pen]]], paper: Color, ink: Color) -> Image.Image:
    size = (max(map(len, rows)) * CELL_WIDTH + 2 * MARGIN, len(rows) * CELL_HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, paper)
    draw = ImageDraw.Draw(image)
    fonts = [ImageFont.truetype(f"DejaVuSansMono{face}.ttf", 15) for face in ("", "-Bold")]
    for y, row in enumerate(rows):
        for x, (char, pen) in enumerate(row):
            left, top = MARGIN + x * CELL_WIDTH, MARGIN + y * CELL_HEIGHT
            color = pen.color or ink
            if pen.faint:
                red, green, blue = ((c + p) // 2 for c, p in zip(color, paper, strict=True))
                color = red, green, blue
            if pen.reverse:
                draw.rectangle((left, top, left + CELL_WIDTH - 1, top + CELL_HEIGHT - 1), color)
                color = paper
            if not 0x2800 <= ord(char) <= 0x28FF:
                draw.text((left, top), char, color, fonts[pen.bold])
                continue
            for bit, (across, down) in enumerate(BRAILLE_DOTS):
                if ord(char) >> bit & 1:
                    dot_x, dot_y = left + 1 + 4 * across, top + 1 + round(4.5 * down)
                    draw.rectangle((dot_x, dot_y, dot_x + 2, dot_y + 2), color)
    return image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out")
    parser.add_argument("--light", action="store_true")
    args = parser.parse_args()
    paper, ink = (LIGHT, DARK) if args.light else (DARK, (215, 218, 224))
    render(parse(sys.stdin.read()), paper, ink).save(args.out, optimize=True)


if __name__ == "__main__":
    main()
