import json

import pytest

from tests.ontologies import compiled, one_attribute, site_records, values


def json_ld(*blocks):
    return "".join(f'<script type="application/ld+json">{json.dumps(block)}</script>' for block in blocks)


MAKER = {"@type": "Organization", "@id": "#m", "name": "Holm"}
REFERRING = {"@type": "Product", "brand": {"@id": "#m"}}
PRODUCT = 'itemscope itemtype="https://schema.org/Product"'


@pytest.mark.parametrize(
    ("kind", "place", "html", "expected"),
    [
        ("text", "Product.brand", json_ld({"@graph": [REFERRING, MAKER]}), ["Holm"]),
        ("text", "Product.brand.name", json_ld(REFERRING, MAKER), ["Holm"]),
        ("text", "Product.brand", json_ld(REFERRING), []),
        ("text", "Organization.slogan", json_ld(MAKER, {"@id": "#m", "slogan": "Sit"}), ["Sit"]),
        ("text", "Product.brand.brand.name", json_ld(REFERRING | {"@id": "#m", "name": "Loop"}), ["Loop"]),
        ("text", "Product.color", json_ld({"@type": "Product", "color": {"@list": ["Red"]}}), ["Red"]),
        (
            "text",
            "Product.color",
            f'<i {PRODUCT} itemref="a b"></i><p id=b><b itemprop=color>Red</b>',
            ["Red"],
        ),
        ("text", "Product.color", f"<i {PRODUCT}></i><p id=b><b itemprop=color>Red</b>", []),
        (
            "url",
            "Product.url",
            f"<p {PRODUCT}><a itemprop=url href=/p/1>Stool</a>",
            ["https://example.org/p/1"],
        ),
        (
            "image",
            "Product.image",
            f"<base href=//cdn.org/i/><p {PRODUCT}><img itemprop=image src=a.jpg>",
            ["https://cdn.org/i/a.jpg"],
        ),
        (
            "image",
            "Product.image",
            json_ld({"@type": "Product", "image": {"name": "A", "url": "/a.jpg"}}),
            ["https://example.org/a.jpg"],
        ),
        ("url", "Product.url", f"<p {PRODUCT}><a itemprop=url href='javascript:go()'>Stool</a>", []),
        ("text", "Product.brand", f"<p {PRODUCT}><a itemprop=brand href=/holm>Holm</a>", ["Holm"]),
        (
            "passage",
            "Product.description",
            json_ld({"@type": "Product", "description": "<p>Oak. " * 400}),
            ["Oak. " * 399 + "Oak."],
        ),
    ],
)
def test_markup_is_read_as_its_specification_has_it(kind, place, html, expected):
    assert values(one_attribute(f"{{type: {kind}, evidence: [markup: {place}]}}"), html) == expected


def test_a_written_selector_gives_a_link_to_each_record():
    extractor = compiled("""
        classes:
          A:
            attributes:
              name: {evidence: [fills: b]}
              link: {type: url, evidence: [address_of: a.more]}
    """)
    html = "".join(f"<li><a href=/x>Save</a><b>N{n}</b><a class=more href=/{n}>More</a>" for n in (1, 2))
    assert site_records(extractor, html) == [
        [{"name": f"N{n}", "link": f"https://example.org/{n}"} for n in (1, 2)]
    ]


@pytest.mark.parametrize(
    ("style", "attributes", "expected"),
    [
        ("", "", "5"),
        ("", "hidden", "7"),
        ("", 'style="DISPLAY : none"', "7"),
        ("h1, p > .a{color:red;display:none}", "class=a", "7"),
        ("#a{visibility:hidden}", "id=a", "7"),
        ("nav .a{display:none}", "class=a", "5"),
        ("/* .a{display:none} */", "class=a", "5"),
        ("@media print{.a{display:none}}", "class=a", "5"),
        ("@media print{.b{display:none}} .a{display:none}", "class=a", "7"),
        (".a:hover{display:none}", "class=a", "5"),
        ("b.a{display:block} .a{display:none}", "class=a", "5"),
        (".a{display:none !important}", 'class=a style="display:block"', "7"),
    ],
)
def test_hidden_text_does_not_beat_visible_text(style, attributes, expected):
    evidence = "[typed: true, {inside: b, precision: 0.2, propose: false}]"
    extractor = compiled(
        f"classes: {{A: {{per_page: one, attributes: {{x: {{type: price, evidence: {evidence}}}}}}}}}"
    )
    assert values(extractor, f"<style>{style}</style><p><b {attributes}>$5</b> <i>$7</i>") == [expected]


def test_hidden_text_counts_where_no_visible_value_rivals_it():
    extractor = one_attribute("{type: price}")
    assert values(extractor, "<p><b hidden>$5</b> <i>$7</i><div hidden><div><p><b>$9</b>") == ["7", "9"]
