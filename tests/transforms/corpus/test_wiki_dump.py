from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from transforms.corpus.documents import to_document
from transforms.corpus.wikitext import MAX_LEFT_OPEN, wikitext_page


def page(title, *revisions, namespace=0, redirect=None):
    target = f'<redirect title="{redirect}" />' if redirect else ""
    texts = "".join(f"<revision><text>{escape(text)}</text></revision>" for text in revisions)
    return f"<page><title>{title}</title><ns>{namespace}</ns>{target}{texts}</page>"


DUMP = (
    '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">'
    "<siteinfo><base>https://en.wiki.example/wiki/Main_Page</base></siteinfo>"
    + page("NYC", "#REDIRECT [[New York City]]", redirect="New York City")
    + page("New York City", "Old.", "A city.")
    + page("Talk:Zürich", "Chat.", namespace=1)
    + page("Zürich", "A town.")
    + page("Big Apple", "#REDIRECT [[New York City]]", redirect="New York City")
    + page("Harlem", "#REDIRECT [[New York City#Areas]]", redirect="New York City")
    + page("Roma", "#REDIRECT [[Rome]]", redirect="Rome")
    + "</mediawiki>"
)


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("name", ["wiki.xml", "wiki.xml.bz2", "pages-articles1.xml-p1p41242.bz2"])
def test_articles_have_their_redirects_as_aliases(read, name, workers):
    got = read(name, DUMP, workers=workers)
    assert sorted((d.url, d.text, d.aliases) for d in got.documents) == [
        ("https://en.wiki.example/wiki/New_York_City", "A city.", ("Big Apple", "NYC")),
        ("https://en.wiki.example/wiki/Z%C3%BCrich", "A town.", ()),
    ]
    assert sorted(got.reasons) == [
        "not an article",
        "redirect to a section",
        "redirect to an article that is not in the file",
    ]


@pytest.mark.parametrize("workers", [1, 3])
def test_a_cut_off_dump(read, workers):
    got = read("wiki.xml", DUMP[: DUMP.index("A town")], workers=workers)
    assert (got.texts, got.pages[0].aliases) == (["A city."], ("NYC",))
    assert sorted(got.reasons) == ["cut-off archive", "not an article"]


@pytest.mark.parametrize(
    ("start", "end"), [("{{a|", "}}"), ("\n{|\n|a", "\n|}"), ("<b>a", "</B><br><wbr />")]
)
def test_a_page_that_leaves_too_much_open_is_refused(read, start, end):
    pages = page("Open", start * (MAX_LEFT_OPEN + 1)) + page("Closed", (start + end) * (MAX_LEFT_OPEN + 1))
    got = read("wiki.xml", f"<mediawiki>{pages}</mediawiki>")
    assert ([read.title for read in got.pages], got.reasons) == (["Closed"], ["unreadable wikitext"])


def test_other_xml_is_not_read(read):
    assert read("a.xml", "<feed><page>A</page></feed>").reasons == ["unsupported file type (.xml)"]


def document(wikitext):
    return to_document(wikitext_page("u", "T", wikitext))


@pytest.mark.parametrize(
    ("wikitext", "text"),
    [
        ("{{Infobox|a={{b}}}}'''Oslo''' ({{IPA|x}}) is a [[city]].", "Oslo is a city."),
        (
            "[[Paris, Texas|Paris]] and [[town]]s<ref name=a>{{cite|b}}</ref><ref name=a/>.",
            "Paris and towns.",
        ),
        ("''[[Jaws (film)|Jaws]]'' and '''''Up''''' are films.", "[Jaws] and [Up] are films."),
        ("''Jaws'''s shark", "[Jaws]'s shark"),
        ("[[File:A.jpg|thumb|A [[b]]]][[CSI: Miami]][[Category:C]][[de:D]]<!-- e -->", "CSI: Miami"),
        ("One.\n\nTwo.\n== Towns ==\n* Oslo\n* [[Rome]]", "One.\nTwo.\nTowns\nOslo\nRome"),
        ("{{lang|fr|Lyon}} is {{convert|4|km|mi}} from [http://a.test Bron].", "Lyon is 4 km from Bron."),
        ("{{w|Lyon}}, {{w|Bron, Rhône|Bron}} and {{ill|Vif (town)|fr|lt=Vif}}", "Lyon, Bron and Vif"),
        ("She wrote: {{quote|text=We saw [[Lyon]].|author=Ida}}", "She wrote: We saw Lyon."),
        ("AT&T &amp; 1 < 2 <math>x^2</math>__NOTOC__", "AT&T & 1 < 2"),
    ],
)
def test_wikitext(wikitext, text):
    assert document(wikitext).text == text.replace("[", "\x02").replace("]", "\x03")


def test_a_tables_columns_are_lists():
    table = "{| class=x\n|+ Towns\n! City !! Land\n|-\n| [[Oslo]] || A\n|-\n| Rome || A\n|-\n| Bern || B\n|}"
    assert document(table).lists == (("Oslo", "Rome", "Bern"),)


MARKUP = ["{{", "}}", "[[", "]]", "{|", "|}", "|", "''", "'''", "<ref>", "</ref>", "==", "*", "\n", "a"]


@given(st.lists(st.sampled_from(MARKUP), max_size=30))
def test_broken_markup_spares_the_text_before_it(pieces):
    assert document("Oslo is a city.\n\n" + "".join(pieces)).text.startswith("Oslo is a city.")
