"""A transcript's shapes, as the formats want them."""

from collections.abc import Iterable, Sequence

from unpaired.tasks.read.transcripts import Line, Point, Transcript, box_of


def placed(transcript: Transcript) -> Transcript:
    """With every point on the page, and an outline and a baseline for each line.

    A marked line in which nothing was read is kept, for someone to fill in.
    """
    width, height = transcript.size

    def clipped(points: Iterable[Sequence[int]]) -> list[Point]:
        return [(min(max(round(x), 0), width), min(max(round(y), 0), height)) for x, y in points]

    def place(line: Line) -> Line:
        words = [
            [glyph._replace(box=bounds(clipped(corners(glyph.box)))) for glyph in word]
            for word in line.words
        ]
        outline = line.outline if _is_polygon(line.outline) else corners(box_of(line.glyphs))
        baseline = line.baseline if len(line.baseline) > 1 else _foot(outline, transcript.turn)
        return line._replace(words=words, outline=clipped(outline), baseline=clipped(baseline))

    lines = [place(line) for line in transcript.lines if line.words or _is_polygon(line.outline)]
    return transcript._replace(lines=lines)


def extent(lines: Iterable[Line]) -> list[int]:
    """The box round these lines' outlines and glyphs."""
    points: list[Point] = []
    for line in lines:
        points += [*line.outline, *(corners(box_of(line.glyphs)) if line.words else ())]
    return bounds(points)


def bounds(points: Iterable[Point]) -> list[int]:
    xs, ys = zip(*points, strict=True)
    return [min(xs), min(ys), max(xs), max(ys)]


def corners(box: Sequence[int]) -> list[Point]:
    """Clockwise from the top left."""
    left, top, right, bottom = box
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def upright(box: Sequence[int], size: tuple[int, int], turn: int) -> list[int]:
    """Where a box lies once its scan, of this size, has been turned."""
    (left, top, right, bottom), (width, height) = box, size
    for _ in range(turn // 90):
        left, top, right, bottom = height - bottom, left, height - top, right
        width, height = height, width
    return [left, top, right, bottom]


def _is_polygon(points: Sequence[Point]) -> bool:
    return len(points) > 2


def _foot(outline: Sequence[Point], turn: int) -> list[Point]:
    """The side of its box that the text stands on, in the direction of reading."""
    box, quarters = corners(bounds(outline)), turn // 90
    return [box[3 - quarters], box[2 - quarters]]
