"""Draws each row's ratio to its fastest peer, as a dot on its group's line, in SVG."""

import math
import statistics

WIDTH, LEFT, RIGHT, TOP, STEP = 820, 170, 60, 44, 24
LEAST, MOST = 0.25, 32


def place(ratio: float) -> float:
    share = math.log(min(max(ratio, LEAST), MOST) / LEAST) / math.log(MOST / LEAST)
    return round(LEFT + share * (WIDTH - LEFT - RIGHT), 1)


def axis(bottom: int) -> list[str]:
    lines = []
    for ratio in (0.25, 0.5, 1, 2, 4, 8, 16, 32):
        colour = "#333" if ratio == 1 else "#ddd"
        lines.append(f'<path d="M{place(ratio)} {TOP - 4}V{bottom}" stroke="{colour}"/>')
        lines.append(f'<text x="{place(ratio)}" y="{TOP - 9}" text-anchor="middle">{ratio}</text>')
    return lines


def group_line(name: str, ratios: list[float], y: int) -> list[str]:
    mean = statistics.geometric_mean(ratios)
    dots = [
        f'<circle cx="{place(ratio)}" cy="{y + index * 5 % 11 - 5}" r="2.5" opacity=".6" '
        f'fill="{"#c33" if ratio < 0.9 else "#27a"}"/>'
        for index, ratio in enumerate(ratios)
    ]
    return [
        f'<text x="{LEFT - 12}" y="{y + 4}" text-anchor="end">{name}</text>',
        "".join(dots),
        f'<path d="M{place(mean)} {y - 9}v18" stroke="black" stroke-width="2"/>',
        f'<text x="{WIDTH - 8}" y="{y + 4}" text-anchor="end">{mean:.2f}</text>',
    ]


def plot(ratios: dict[str, list[float]]) -> str:
    height = TOP + STEP * len(ratios) + 8
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LEFT}" y="16">Times as fast as the fastest peer: each row, red below 0.9, '
        "and the geometric mean</text>",
        *axis(height - 8),
    ]
    for index, (name, own) in enumerate(ratios.items()):
        lines += group_line(name, own, TOP + STEP * index + STEP // 2)
    return "\n".join([*lines, "</svg>", ""])
