"""Figures and sliders with alt text and captions.

Both are HTML with embedded images, because JupyterLab gives a plain PNG output no alt text. A
slider embeds all its frames, so it works without a kernel.
"""

import base64
import html
import io
import itertools
import numbers
import re
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib.pyplot as plt
from PIL import Image

from pcteach._utils.progress import Progress
from pcteach.course.session import display_bundle, is_strict

MAX_FRAMES = 300
FIGURE_CLASS = "pcteach-figure"
_PIXEL_RATIO = 2  # image pixels per CSS pixel: a page-wide figure has 1920 columns

# JupyterLab binds the arrow keys, Home, End, Space and Enter. Keep those for the focused control,
# and let every other key and every combination, such as Ctrl+S, propagate.
_ON_KEY_DOWN = """if (!(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)
  && /^(Arrow.+|Page.+|Home|End|Enter| )/.test(event.key)) event.stopPropagation();"""

# JupyterLab strips these handlers from an untrusted notebook, which shows one frame and a notice.
_SHOW_CONTROLS = """const [controls, notice] = this.closest('.pcteach-slider').children;
controls.style.display = 'flex'; notice.style.display = 'none';"""
_SHOW_FRAME = """
const frames = [...this.closest('.pcteach-slider').lastElementChild.children];
frames.forEach((frame, index) => frame.style.display = index == this.value ? 'block' : 'none');
this.nextElementSibling.textContent = this.ariaValueText = frames[this.value].title;"""
_TOGGLE_PLAYBACK = """const range = this.nextElementSibling;
const showFrame = value => { range.value = value; range.oninput(); };
const stop = () => { clearInterval(this.timer); this.timer = 0; this.textContent = 'Play'; };
if (this.timer) return stop();
if (range.value == range.max) showFrame(0);
this.textContent = 'Pause';
this.timer = setInterval(
  () => range.value == range.max ? stop() : showFrame(+range.value + 1), this.value);"""


def _render_current_figure() -> bytes:
    """Close the current figure, and return it as a PNG."""
    if not plt.get_fignums():
        raise ValueError("expected an open figure, got none; create one and omit plt.show()")
    png = io.BytesIO()
    try:
        figure = plt.gcf()  # plt.savefig would render the figure a second time
        dpi = _PIXEL_RATIO * figure.dpi
        figure.savefig(png, format="png", dpi=dpi, bbox_inches="tight", metadata={"Software": None})
    finally:
        plt.close()
    return png.getvalue()


def _encode_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _format_image(png: bytes, alt: str) -> str:
    """Return an ``<img>`` element that embeds `png` as WebP with a palette of 256 colours."""
    image = Image.open(io.BytesIO(png)).convert("RGB")
    webp = io.BytesIO()
    image.quantize(method=Image.Quantize.MAXCOVERAGE).save(webp, "webp", lossless=True, method=2)
    return (
        f'<img alt="{html.escape(alt)}" width="{image.width // _PIXEL_RATIO}"'
        f' style="max-width:100%" src="data:image/webp;base64,{_encode_base64(webp.getvalue())}">'
    )


def _format_figure(content: str, number: str, caption: str) -> str:
    """Return the HTML `content` above `caption`, whose only markup is $formulas$ and `code`."""
    text = html.escape(" ".join(caption.split()), quote=False)
    text = re.sub(r"\$(.+?)\$", r'<span class="math">\\(\1\\)</span>', text)
    text = re.sub(r"`(.+?)`", r"<code>\1</code>", text)
    if number:
        text = f"<b>Figure {html.escape(number)}.</b> {text}"
    if text:
        content += f'<p class="pcteach-caption" style="max-width:60em">{text}</p>'
    return f'<div class="{FIGURE_CLASS}">{content}</div>'


def show(alt: str, *, number: str = "", caption: str = "") -> None:
    """Display and close the current figure, in place of ``plt.show()``.

    Parameters
    ----------
    alt : str
        A description for a reader who cannot see the figure.
    number : str
        The figure's number, such as ``"8.3"``.
    caption : str
        The text below the figure. It may contain formulas between dollar signs, and code between
        backticks.

    Examples
    --------
    >>> _ = plt.plot([0, 1, 4, 9])
    >>> show("A parabola.", number="1.1", caption="The curve $y = x^2$.")  # doctest: +ELLIPSIS
    {...Figure 1.1...}
    """
    png = _render_current_figure()
    figure = _format_figure(_format_image(png, alt), number, caption)
    display_bundle({"text/html": figure, "image/png": _encode_base64(png), "text/plain": alt})


def _render_frame(draw: Callable[[Any], object], value: Any) -> bytes | str:
    """Return the PNG of ``draw(value)``, or the error message if that call raises."""
    existing_figures = set(plt.get_fignums())
    try:
        draw(value)
        return _render_current_figure()
    except Exception as error:
        if is_strict():
            raise
        return f"{type(error).__name__}: {error}"
    finally:
        for number in set(plt.get_fignums()) - existing_figures:
            plt.close(number)


def slider(
    draw: Callable[[Any], object],
    name: str,
    values: Iterable[Any],
    *,
    start: Any = None,
    alt: str = "",
    fps: float = 4,
    number: str = "",
    caption: str = "",
) -> None:
    """Display a slider that selects among figures, all of which are rendered at once.

    Parameters
    ----------
    draw : callable
        ``draw(value)`` creates the matplotlib figure for one value.
    name : str
        The slider's label.
    values : iterable
        The values to select from, at most 300.
    start : object, optional
        The initial value; for a number, the nearest of `values`. If None, the first value.
    alt : str
        A description for a reader who cannot see the figure.
    fps : float
        The frames per second of the Play button.
    number : str
        The figure's number, such as ``"8.3"``.
    caption : str
        The text below the slider, as in `show`.

    Examples
    --------
    >>> slider(lambda k: plt.plot([0, k]), "k", [1, 2], alt="A line")  # doctest: +ELLIPSIS
    {...A line (k = 1)...}
    """
    values = list(itertools.islice(values, MAX_FRAMES + 1))
    if not 0 < len(values) <= MAX_FRAMES:
        count = "more" if values else "0"
        raise ValueError(f"values must contain 1 to {MAX_FRAMES} values, got {count}")
    if not fps > 0:
        raise ValueError(f"fps must be positive, got {fps}")
    if isinstance(start, numbers.Real):
        start = min(values, key=lambda value: abs(value - start))
    start_index = 0 if start is None else values.index(start)
    labels = [f"{name} = {value:{'g' if isinstance(value, float) else ''}}" for value in values]

    bundle, frames = {"text/plain": f"{alt} ({labels[start_index]})"}, []
    with Progress("frames", len(values), False):  # suppresses nested progress bars
        for index, (value, label) in enumerate(zip(values, labels, strict=True)):
            png_or_error = _render_frame(draw, value)
            if isinstance(png_or_error, str):
                content = html.escape(f"No picture for {label}. {png_or_error}")
            else:
                content = _format_image(png_or_error, f"{alt} ({label})")
                if index == start_index:
                    bundle["image/png"] = _encode_base64(png_or_error)
            display = "block" if index == start_index else "none"
            frames.append(
                f'<div title="{html.escape(label)}" style="display:{display}">{content}</div>'
            )

    # The empty image fails to load, so its onerror handler runs when the slider is attached.
    label = html.escape(labels[start_index])
    content = (
        '<div class="pcteach-slider">'
        '<div style="display:none;gap:1em;align-items:center">'
        f'<button style="width:4.5em" value="{1000 / fps:.0f}" onclick="{_TOGGLE_PLAYBACK}"'
        f' onkeydown="{_ON_KEY_DOWN}">'
        "Play</button>"
        f'<input type="range" max="{len(values) - 1}" value="{start_index}" style="flex:0 1 24em"'
        f' onkeydown="{_ON_KEY_DOWN}" aria-label="{html.escape(name)}"'
        f' aria-valuetext="{label}" oninput="{_SHOW_FRAME}">'
        f"<span>{label}</span></div>"
        f"<div><i>{label}. For the slider, choose Run All Cells in the Run menu.</i></div>"
        f'<img alt="" src="data:," style="display:none" onerror="{_SHOW_CONTROLS}">'
        f"<div>{''.join(frames)}</div></div>"
    )
    display_bundle(bundle | {"text/html": _format_figure(content, number, caption)})
