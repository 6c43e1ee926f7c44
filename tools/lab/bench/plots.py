# SPDX-License-Identifier: Apache-2.0
"""The benchmark's two plots."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .rows import Row

CLASSICAL = {"p256": "P-256", "rsa2048": "RSA-2048"}


def _axes(x_label: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(8, 5), layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel="Million instructions (simulated Cortex-M4)")
    axes.set_yscale("log")
    axes.set_yticks(ticks := [0.3, 0.5, 1, 2, 3, 5, 10], map(str, ticks))
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    return figure, axes


def _curves(rows: Sequence[Row]) -> dict[str, dict[int, float]]:
    """Return our default build's millions of instructions, by type and effort."""
    curves: dict[str, dict[int, float]] = {}
    for row in rows:
        name, found, effort = row.job.partition("/effort")
        if found and (row.board, row.by) == ("m4", "merkleboot"):
            curves.setdefault(name, {})[int(effort)] = row.instructions / 1e6
    return curves


def _by_size(rows: Sequence[Row], sizes: Mapping[str, int]) -> Figure:
    figure, axes = _axes("Signature, bytes")
    colours: dict[str, str] = {}
    for name, curve in _curves(rows).items():
        scheme, _, shape = re.sub(r"sha256_|sha2_|dsa-sha2-|h10_", "", name).partition("-")
        label = None if scheme in colours else scheme
        colour = colours.setdefault(scheme, f"C{len(colours)}")
        size = sizes[f"{name}/effort0"]
        axes.plot(size, curve[0], "o", color=colour, label=label)
        if 24 in curve:
            axes.plot([size] * 2, [curve[0], curve[24]], "-v", color=colour, markevery=[1])
        below = scheme == "lms" and 24 in curve
        axes.annotate(
            shape,
            (size, curve[24 if below else 0]),
            (-32, -10) if below else (5, -3),
            textcoords="offset points",
            fontsize=8,
        )
    for row in (row for row in rows if row.job in CLASSICAL):
        point = sizes[row.job], row.instructions / 1e6
        axes.plot(*point, "ks")
        axes.annotate(f"wolfSSL {CLASSICAL[row.job]}", point, (5, 2), textcoords="offset points")
    axes.set_xscale("log")
    axes.set_xticks(ticks := [64, 256, 1000, 2000, 4000, 8000, 16000], map(str, ticks))
    axes.minorticks_off()
    axes.set_xmargin(0.08)
    axes.legend(title="● plain   ▼ effort 24", loc="upper left")
    return figure


def _by_effort(rows: Sequence[Row]) -> Figure:
    figure, axes = _axes("Effort, bits")
    for name, curve in _curves(rows).items():
        if len(curve) > 2:
            axes.plot(list(curve), list(curve.values()), "-o", label=name)
    for row, style in zip((r for r in rows if r.job in CLASSICAL), ("--", ":"), strict=True):
        label = f"wolfSSL {CLASSICAL[row.job]}"
        axes.axhline(row.instructions / 1e6, color="k", linestyle=style, label=label)
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def draw(folder: Path, rows: Sequence[Row], sizes: Mapping[str, int]) -> None:
    """`sizes` has the signature size of each job."""
    _by_size(rows, sizes).savefig(folder / "cost-by-size.png")
    _by_effort(rows).savefig(folder / "cost-by-effort.png")
