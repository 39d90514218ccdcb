"""Line charts as SVG, for the report and for evaluate's plot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from knowitall.terminal import printable

COLOURS = ("#2f6fde", "#e0701f", "#1f9d6b", "#c8449a", "#8064d8", "#b59200", "#1a9bb5", "#d64545")
WIDTH, HEIGHT = 460, 300
_LEFT, _RIGHT, _TOP, _BOTTOM = 80, 16, 34, 46
_DASHES = ("none", "6 3", "2 3")
_MOST_DOTS = 30
_LEGEND_COLUMN, _LEGEND_LINE = 184, 22


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    lines: dict[str, list[tuple[float, float]]]
    """Charts that are drawn together have the same names in the same order, and share a legend."""
    shares: bool = False
    """Both axes run from 0 to 1. Otherwise x counts in whole numbers."""
    diagonal: bool = False


def draw_chart(charts: Sequence[Chart], standalone: bool = False) -> str:
    """The charts side by side. One that stands alone brings its own colours for text and background."""
    width, names = WIDTH * len(charts), list(charts[0].lines)
    columns = (width - _LEFT) // _LEGEND_COLUMN
    height = HEIGHT + _LEGEND_LINE * math.ceil(len(names) / columns) + 12
    parts = [f'<rect width="{width}" height="{height}" fill="white"/>'] if standalone else []
    for position, chart in enumerate(charts):
        parts.append(f'<g transform="translate({position * WIDTH})">{"".join(_panel(chart))}</g>')
    for position, name in enumerate(names):
        line, column = divmod(position, columns)
        x, y = _LEFT + column * _LEGEND_COLUMN, HEIGHT + 12 + line * _LEGEND_LINE
        parts.append(f'<path d="M{x} {y - 4}h20" {_stroke(position)}/>')
        parts.append(_text(x + 26, y, name if len(name) <= 22 else name[:21] + "…", "start"))
    own = f' width="{width}" height="{height}" color="#1d2433" font-family="sans-serif"' if standalone else ""
    label = escape("; ".join(chart.title for chart in charts))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img" '
        f'aria-label="{label}" font-size="12" fill="currentColor"{own}>{"".join(parts)}</svg>'
    )


def _panel(chart: Chart) -> list[str]:
    points = [point for line in chart.lines.values() for point in line]
    if chart.shares:
        x_ticks = y_ticks = _ticks(0, 1)
    else:
        xs = [x for x, _ in points] or [0]
        x_ticks = _ticks(min(xs), max(*xs, min(xs) + 1), smallest_step=1)
        y_ticks = _ticks(0, max((y for _, y in points), default=0) or 1)
    right, bottom = WIDTH - _RIGHT, HEIGHT - _BOTTOM

    def place(x: float, y: float) -> tuple[float, float]:
        across = (x - x_ticks[0]) / (x_ticks[-1] - x_ticks[0])
        return round(_LEFT + across * (right - _LEFT), 1), round(
            bottom - y / y_ticks[-1] * (bottom - _TOP), 1
        )

    parts = [f'<g font-weight="600" font-size="13">{_text(_LEFT, 18, chart.title, "start")}</g>']
    for tick in y_ticks:
        y = place(0, tick)[1]
        parts.append(f'<path d="M{_LEFT} {y}H{right}" stroke="currentColor" opacity=".14"/>')
        parts.append(_text(_LEFT - 8, y + 4, f"{tick:,.10g}", "end"))
    parts += [_text(place(tick, 0)[0], bottom + 18, f"{tick:,.10g}") for tick in x_ticks]
    parts.append(_text((_LEFT + right) / 2, bottom + 36, chart.x_label))
    parts.append(f'<g transform="rotate(-90)">{_text(-(_TOP + bottom) / 2, 13, chart.y_label)}</g>')
    if chart.diagonal:
        parts.append(f'<path d="M{_LEFT} {bottom}L{right} {_TOP}" stroke="currentColor" opacity=".3"/>')
    for position, (name, line) in enumerate(chart.lines.items()):
        placed = " ".join(dict.fromkeys("{},{}".format(*place(*point)) for point in line))
        parts.append(f'<polyline points="{placed}" {_stroke(position)}/>')
        for point in line if len(line) <= _MOST_DOTS else ():
            x, y = place(*point)
            tip = escape(printable(f"{name}: {round(point[1], 3):,} at {round(point[0], 3):,}"))
            colour = COLOURS[position % len(COLOURS)]
            parts.append(f'<circle cx="{x}" cy="{y}" r="3.5" fill="{colour}"><title>{tip}</title></circle>')
    return parts


def _ticks(low: float, high: float, smallest_step: float = 0) -> list[float]:
    unit = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = max(
        smallest_step, next(unit * times for times in (1, 2, 5, 10) if (high - low) <= 6 * unit * times)
    )
    return [round(n * step, 10) for n in range(math.floor(low / step), math.ceil(high / step - 1e-9) + 1)]


def _stroke(position: int) -> str:
    turn, colour = divmod(position, len(COLOURS))
    dashes = _DASHES[turn % len(_DASHES)]
    return f'fill="none" stroke="{COLOURS[colour]}" stroke-width="2" stroke-dasharray="{dashes}"'


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(printable(text))}</text>'
