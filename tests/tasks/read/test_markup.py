import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from unpaired import InputError
from unpaired.tasks.read.layout.markup import marked_strips, marked_texts

TEXTS = ["summer comes across our sea", "Every line has its own height"]
BASELINES = 60, 100


def page_xml(body, size='imageWidth="400" imageHeight="140"'):
    namespace = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
    return f'<PcGts xmlns="{namespace}"><Page {size}>{body}</Page></PcGts>'.encode()


def alto(body, unit="pixel", size='WIDTH="400" HEIGHT="140"'):
    return (
        '<a:alto xmlns:a="http://www.loc.gov/standards/alto/ns-v4#"><a:Description>'
        f"<a:MeasurementUnit>{unit}</a:MeasurementUnit></a:Description><a:Layout><a:Page {size}>"
        f"<a:TextBlock>{body}</a:TextBlock></a:Page></a:Layout></a:alto>"
    ).encode()


def corners(y):
    return [(18, y - 20), (350, y - 20), (350, y + 8), (18, y + 8)]


def outline(y, between=","):
    return " ".join(f"{x}{between}{y}" for x, y in corners(y))


def each(line):
    return "".join(line(f"l{at}", y) for at, y in enumerate(BASELINES))


def region(shape):
    lines = each(lambda name, y: f'<TextLine id="{name}">{shape(y)}</TextLine>')
    return page_xml(f"<TextRegion>{lines}</TextRegion>")


def boxes(scale, more=lambda y: ""):
    box = 'HPOS="{}" VPOS="{}" WIDTH="{}" HEIGHT="{}"'.format
    return each(
        lambda name, y: (
            f'<TextLine ID="{name}" {box(*scale * np.array([18, y - 20, 332, 28]))} {more(y)}/>'
        )
    )


FORMS = {
    "both": region(lambda y: f'<Coords points="{outline(y)}"/><Baseline points="20,{y} 340,{y}"/>'),
    "outline": region(lambda y: f'<Coords points="{outline(y)}"/>'),
    "baseline": region(lambda y: f'<Coords points=""/><Baseline points="20,{y} 345,{y}"/>'),
    "2010": region(
        lambda y: (
            "<Coords>" + "".join(f'<Point x="{a}" y="{b}"/>' for a, b in corners(y)) + "</Coords>"
        )
    ),
    "box": alto(boxes(1, lambda y: f'BASELINE="{y}"')),
    "mm10": alto(boxes(0.847), "mm10", 'WIDTH="338.8" HEIGHT="118.6"'),
    "polygon": alto(
        each(
            lambda name, y: (
                f'<TextLine ID="{name}" BASELINE="20 {y} 340 {y}">'
                f'<Shape><Polygon POINTS="{outline(y, " ")}"/></Shape></TextLine>'
            )
        )
    ),
}


@pytest.fixture(scope="module")
def image():
    image = Image.new("L", (400, 140), 230)
    for text, y in zip(TEXTS, BASELINES, strict=True):
        ImageDraw.Draw(image).text((20, y), text, 0, ImageFont.load_default(22), "ls")
    return image


@pytest.mark.parametrize("zoom", [1, 3])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_strips_centred_on_the_small_letters(image, form, zoom):
    strips = marked_strips(np.asarray(image.resize((400 * zoom, 140 * zoom))), FORMS[form])
    assert [strip.name for strip in strips] == ["l0", "l1"]
    for strip, y in zip(strips, BASELINES, strict=True):
        assert np.abs((strip.top + strip.bottom)[:, 1] / 2 / zoom - (y - 6)).max() < 2
        assert (strip.bottom - strip.top)[:, 1].mean() / zoom == pytest.approx(38, rel=0.15)
        ink = (230.0 - strip.pixels).sum() * (
            (strip.bottom - strip.top)[0, 1] / zoom / len(strip.pixels)
        ) ** 2
        assert ink == pytest.approx((230.0 - np.asarray(image)[y - 20 : y + 8]).sum(), rel=0.05)


def test_a_curved_baseline_is_straightened_and_the_outside_painted(image):
    x, grey = np.arange(400), np.array(image)
    grey[66:] = 0
    drop = (15 * np.sin(x / 70)).round().astype(int)
    grey = grey[(np.arange(140)[:, None] - drop).clip(0, 139), x]
    points = [[f"{at},{y + drop[at]}" for at in range(16, 360, 12)] for y in (42, 60, 63)]
    shape = f'<Coords points="{" ".join(points[0] + points[2][::-1])}"/>'
    line = f'<TextLine>{shape}<Baseline points="{" ".join(points[1])}"/></TextLine>'
    (strip,) = marked_strips(grey, page_xml(f"<TextRegion>{line}</TextRegion>"))
    assert (strip.pixels < 115).any(axis=1).sum() <= 16


def test_texts_follow_the_reading_order(image):
    def line(text, more=""):
        reading = '<TextEquiv index="{}"><Unicode>{}</Unicode></TextEquiv>'.format
        texts = reading(2, "no") + reading(1, text)
        return f'<TextLine {more}><Coords points="900,900 990,920"/>{texts * bool(text)}</TextLine>'

    xml = page_xml(
        '<ReadingOrder><OrderedGroup><RegionRefIndexed index="10" regionRef="a"/>'
        '<RegionRefIndexed index="9" regionRef="t"/></OrderedGroup></ReadingOrder>'
        f'<TextRegion id="unlisted">{line("")}<TextLine/></TextRegion><TextRegion id="a">'
        + line("c", 'custom="readingOrder {index:1;}"')
        + line("b &lt;e\u0301", 'custom="readingOrder {index:0;}"')
        + f'</TextRegion><TableRegion id="t"><TextRegion>{line("a")}</TextRegion></TableRegion>'
    )
    assert marked_texts(xml) == ["a", "b <é", "c", ""]
    assert [strip.block for strip in marked_strips(np.asarray(image), xml)] == [0, 1, 1, 2]


@pytest.mark.parametrize("space", ["", "<SP/>"])
def test_alto_words_are_joined_as_printed(space):
    words = f'<String CONTENT="an"/>{space}<String CONTENT="exam" SUBS_CONTENT="example"/>'
    words += '<HYP CONTENT="-"/>'
    assert marked_texts(alto(f'<TextLine BASELINE="0,9 50,9">{words}</TextLine>')) == ["an exam-"]


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        (b'<!DOCTYPE alto [<!ENTITY a "aa">]><alto>&a;</alto>', "entities"),
        (FORMS["both"][:-9], "damaged"),
        (b'<?xml version="1.0" encoding="none"?><alto/>', "damaged"),
        (b"<mets/>", "neither PAGE nor ALTO"),
        (b"<alto><Page/><Page/></alto>", "2 pages"),
        (b"<a>" * 99, "nesting"),
        (region(lambda y: '<Coords points="1,2 nan,4"/>'), "give numbers"),
        (region(lambda y: '<Coords points="1,2 3"/>'), "without a y"),
        (region(lambda y: f'<Coords points="{"1,2 " * 10_001}"/>'), "past the limit"),
        (alto(boxes(1), "mm10", ""), "no size"),
        (alto(boxes(1), size='WIDTH="140" HEIGHT="400"'), "turned"),
    ],
)
def test_bad_markup_is_explained(image, tmp_path, xml, message):
    (path := tmp_path / "bad.xml").write_bytes(xml)
    with pytest.raises(InputError, match=f"bad.xml: .*{message}"):
        marked_strips(np.asarray(image), path)
