"""What every HTML report shares: the page, the verdict, the curve and inline pictures."""

import base64
import io
from typing import Any

import jinja2
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PIL import Image

from unpaired.core.alphabet import Symbol, show
from unpaired.core.arrays import Array
from unpaired.core.atomic import PathLike, write_atomically
from unpaired.core.report import Report


def write_page(
    path: PathLike,
    template: str,
    report: Report,
    measure: str = "nats an item",
    step: str = "round",
    **content: Any,
) -> None:
    """Write one self-contained file. ``measure`` and ``step`` label the report's curve."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("unpaired", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["show"] = _shown
    curve = _curve(report, measure, step)
    page = environment.get_template(template).render(report=report, curve=curve, **content)
    write_atomically(path, page.encode(errors="replace"))


def picture(pixels: Array) -> str:
    """Grey or RGB bytes as a data URI."""
    Image.fromarray(pixels).save(buffer := io.BytesIO(), "PNG")
    return _data_uri(buffer)


def _shown(symbol: Symbol) -> str:
    """In a cell of its own, a name with spaces inside needs no quotes."""
    text = str(symbol)
    return text if text.isprintable() and text.strip() == text != "" else show(symbol)


def _curve(report: Report, measure: str, step: str) -> str:
    figure = Figure(figsize=(7, 2.4), layout="constrained")
    axes = figure.subplots()
    axes.axhline(0, color="0.7", linewidth=1)
    axes.plot(range(1, len(report.curve) + 1), report.curve, marker="o", markersize=4)
    axes.set(xlabel=step, ylabel=measure)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    return chart(figure)


def chart(figure: Figure) -> str:
    """A figure as a data URI."""
    figure.savefig(buffer := io.BytesIO(), format="png", dpi=160)
    return _data_uri(buffer)


def _data_uri(png: io.BytesIO) -> str:
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
