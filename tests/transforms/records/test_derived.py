"""Attributes that have only a name, a type or a description."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.corpus import Page
from tests.ontologies import EXAMPLES, compiled, from_names, site_pages, site_records
from transforms.records.derived import meaning
from transforms.records.probability import sigmoid
from transforms.records.rows import page_records

LONG = "We study proofs and models, and what each of them can and cannot show about a theory of sets."


def page(title, body):
    nav = "<nav><a href=/>Home</a> <a href=/c>Contact us</a></nav>"
    return f"<title>{title} | Example</title>{nav}{body}<footer>Call (202) 555-0199</footer>"


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(
    ("fields", "body", "expected"),
    [
        ("instructor", "<p>Taught by Prof. Ada Hart</p>", {"instructor": "Prof. Ada Hart"}),
        ("author", "<p>by <a href=/a>Mara Quill</a> | 12 comments</p>", {"author": "Mara Quill"}),
        ("author", "<p><a href=/a>Mara Quill</a> <span>(Author)</span></p>", {"author": "Mara Quill"}),
        (
            "manufacturer",
            "<table><tr><th>Colour<td>Red<tr><th>Brand<td>Holm</table>",
            {"manufacturer": "Holm"},
        ),
        ("venue", "<p>Where: The Old Mill</p>", {"venue": "The Old Mill"}),
        (
            "height,weight",
            "<table><tr><td>Ht<td>6-5<td>Wt<td>205</table>",
            {"height": "6-5", "weight": "205"},
        ),
        ("phone", "<dl><dt>Fax<dd>(202) 555-0142<dt>Tel<dd>(202) 555-0141</dl>", {"phone": "+12025550141"}),
        ("release_date", "<p>Ships on March 3, 2011<p>Pages: 312<p>Released: 1996", {"release_date": "1996"}),
        ("bedrooms:number", "<ul><li>2 baths<li>3 beds</ul>", {"bedrooms": "3"}),
        ("price", "<p>List price: $20<p><del>$18</del> <b>$15</b>", {"price": "15"}),
        ("colour", '<div class="item-colour">Teal</div>', {"colour": "Teal"}),
        (
            "date_posted",
            json_ld({"@type": "JobPosting", "datePosted": "2024-03-05"}),
            {"date_posted": "2024-03-05"},
        ),
        (
            "brand",
            '<script>window.state = {"item": {"name": "Salt Road", "brand": "Holm"}};</script>',
            {"brand": "Holm"},
        ),
        (
            "ceo",
            "<ul><li><b>Ann Lee</b><br>Chief Executive Officer<li><b>Bo Diaz</b><br>Sales</ul>",
            {"ceo": "Ann Lee"},
        ),
        ("width,depth", "<p>Width / depth: 20 cm / 35 cm", {"width": "20 cm", "depth": "35 cm"}),
        ("serial_number", "<p>No. 20-cv-7962", {"serial_number": "20-cv-7962"}),
        ("usage", "<p>Usage: lamp on|off", {"usage": "lamp on|off"}),
        ("order_number", "<p>Order # 418295<p>Free delivery", {"order_number": "418295"}),
        ("rating:number", "<p>460 reviews", {}),
        ("rating:number", "<p>128 ratings<p>1 rating", {}),
        ("weight", "<p>Weight: 2 kg (<a href=/s>View shipping rates</a>)", {"weight": "2 kg"}),
        ("weight", "<p>Mass Market Paperback", {}),
        (
            "edition,isbn",
            "<div>About this edition:</div><div><b>ISBN:</b> 0312605390</div>",
            {"isbn": "0312605390"},
        ),
        ("portions", "<p><b>Portions</b> <i>6</i> <i>portions</i><p>Video", {"portions": "6 portions"}),
        ("cuisine", '<p><a href="#card" class="recipe">Jump to recipe</a>', {}),
        (
            "duration",
            '<p>Duration: <span>30<span class="sr-only"> minutes</span></span> '
            '<span aria-hidden="true">mins</span>',
            {"duration": "30 minutes"},
        ),
        (
            "enrollment:number,tuition:price",
            "<p>Tuition: $43,900<p>Students: 2,206",
            {"tuition": "43900", "enrollment": "2206"},
        ),
        ("sku", "<p>Aku tüüp: Li-ion", {}),
        ("specialty", "<p>St. Luke", {}),
        (
            "amenities",
            "<h3>Facilities</h3><ul><li>Outdoor pool<li>Pet friendly<li>Spa</ul>",
            {"amenities": ["Outdoor pool", "Pet friendly", "Spa"]},
        ),
        (
            "inventors",
            "<dl><dt>Inventor<dd>Ann Lee, Bo Diaz<dt>Owner<dd>Holm Ltd</dl>",
            {"inventors": ["Ann Lee", "Bo Diaz"]},
        ),
        ("editor", "<p>Ed. Ann Lee<p>Oxford", {"editor": "Ann Lee"}),
        ("editor", "<p>Editor: Ann Lee (202) 555-0141, Holm Press", {"editor": "Ann Lee"}),
        (
            "architect",
            "<p>The hall was opened by its architect, Ann Lee, on a wet day in Leeds.",
            {"architect": "Ann Lee"},
        ),
        (
            "captain",
            "<p>The ship sailed from Leith under Captain Ann Lee and was lost.",
            {"captain": "Ann Lee"},
        ),
        (
            "start_time:time,end_time:time",
            "<p>Time: 3:30 pm - 5:00 pm",
            {"start_time": "15:30", "end_time": "17:00"},
        ),
        ("price", "<p><span class=a>$20</span> <span class=b>$15</span>", {"price": "15"}),
        ("price", "<p>Price:<p>Holiday (21)", {}),
        ("price_range", "<p>Price range: $20-$30", {"price_range": "$20-$30"}),
        ("website", "<p>Website: elm.edu/a", {"website": "http://elm.edu/a"}),
        (
            "address",
            "<p>12 Alder St<br>Tacoma, WA 98402<br>Open daily",
            {"address": "12 Alder St Tacoma, WA 98402"},
        ),
        (
            "address,city",
            "<p>Address: 12 Alder St<br>City: Tacoma 98402",
            {"address": "12 Alder St", "city": "Tacoma 98402"},
        ),
        (
            "party,religion",
            "<p>Affiliation: Democrat<p>Faith: Catholic<p>Children: 2",
            {"party": "Democrat", "religion": "Catholic"},
        ),
        (
            "abstract:passage,keywords",
            f"<h2>Abstract</h2><p>{LONG}<p>Keywords: sets / proofs",
            {"abstract": LONG, "keywords": ["sets", "proofs"]},
        ),
        (
            "website:url",
            "<dl><dt>Web<dd><a href=//elm.edu/a>Visit</a></dl>",
            {"website": "https://elm.edu/a"},
        ),
        (
            "image",
            "<img src=/logo.png><img src=data:, data-src=a.jpg>",
            {"image": "https://example.org/a.jpg"},
        ),
        (
            "cast:list",
            "<p>Cast: <a href=1>Lee, Jr.</a>, Bo Diaz and Cy Park",
            {"cast": ["Lee, Jr.", "Bo Diaz", "Cy Park"]},
        ),
        (
            "tools",
            "<h2>Tools</h2><h3>Big</h3><ul><li>Saw<li>Axe</ul><h2>Steps</h2><ul><li>Cut<li>Sand</ul>",
            {"tools": ["Saw", "Axe"]},
        ),
        (
            "summary:passage",
            f"<h2>Summary</h2><p>{LONG}<p>No exam.<h2>Fees</h2><p>None",
            {"summary": f"{LONG} No exam."},
        ),
        ("director,price", "<p>Free delivery on all orders.<p>Sign in", {}),
    ],
)
def test_a_name_and_a_type_are_evidence_enough(embedder, fields, body, expected):
    extractor = from_names(f"title,{fields}", embedder)
    assert site_records(extractor, page("Salt Road", f"<h1>Salt Road</h1>{body}")) == [
        [{"title": "Salt Road"} | expected]
    ]


@pytest.mark.parametrize(
    "html",
    [
        "<title>Salt Road - Example.org</title><p>Loading",
        "<title>Shop</title><meta property=og:title content='Salt Road'><h2>Basket</h2><h2>Salt Road</h2>",
        "<title>Salt Road (2010)</title><h1>Salt Road <small>(2010)</small></h1>",
    ],
)
def test_the_subject_is_found_without_the_sites_name(embedder, html):
    assert site_records(from_names("name", embedder), html) == [[{"name": "Salt Road"}]]


def test_the_first_attribute_names_the_record_unless_a_label_says_otherwise(embedder):
    heading = "<title>2015 Ford Focus</title><h1>2015 Ford Focus</h1>"
    assert site_records(from_names("model", embedder, "Car"), heading) == [[{"model": "2015 Ford Focus"}]]
    assert site_records(from_names("colour", embedder, "Car"), f"{heading}<p>Colour: Red") == [
        [{"colour": "Red"}]
    ]
    assert site_records(from_names("owner", embedder, "Car"), heading) == [[]]


def test_a_description_finds_what_the_name_does_not(embedder):
    def found(spec):
        extractor = compiled(f"classes: {{Book: {{per_page: one, attributes: {{title: , f2: {spec}}}}}}}")
        extractor.embedder = embedder
        return site_records(extractor, "<h1>Salt Road</h1><p>Publisher: Holm Press")[0][0].get("f2")

    assert (found("{}"), found("{description: the firm that published it}")) == (None, "Holm Press")


def test_a_description_goes_with_a_name_that_has_its_type_in_it(embedder):
    spec = "{decision_date: {type: date, description: when it was settled}, sku: {description: item number}}"
    extractor = compiled(f"classes: {{Order: {{per_page: one, attributes: {spec}}}}}")
    extractor.embedder = embedder
    html = "<p>Filed: May 3, 2020<p>Decided: June 4, 2021<p>Item number: AB-22"
    assert site_records(extractor, html) == [[{"decision_date": "2021-06-04", "sku": "AB-22"}]]


def test_written_evidence_wins_and_derived_evidence_fills_in(embedder):
    spec = "{description: who wrote it, evidence: [{fills: em, precision: 0.7}]}"
    extractor = compiled(f"classes: {{Book: {{per_page: one, attributes: {{author: {spec}}}}}}}")
    extractor.embedder = embedder
    assert site_records(extractor, "<p>Author: Ann Lee<p><em>Bo Diaz</em>") == [[{"author": "Bo Diaz"}]]
    assert site_records(extractor, "<p>Author: Ann Lee") == [[{"author": "Ann Lee"}]]


def test_only_what_needs_the_encoder_asks_for_it():
    sources = {
        "{email: {type: email}, phone: {type: phone}}": False,
        "{name: {evidence: [fills: h1]}}": False,
        "{phone: {type: phone}, fax: {type: phone}}": True,
        "{name: }": True,
    }
    assert {s: compiled(f"classes: {{A: {{attributes: {s}}}}}").needs_encoder for s in sources} == sources


def test_what_every_page_has_is_no_value_unless_a_label_says_so(embedder):
    pages = [
        f"<h1>City Eats</h1><h1>{name}</h1><p>Owner: Ann Lee" for name in ("Blue Fig", "Salt Yard", "Rye")
    ]
    found = site_records(from_names("name,owner", embedder), *pages)
    assert found[0] == [{"name": "Blue Fig", "owner": "Ann Lee"}]


def test_a_slot_that_holds_a_value_on_most_pages_holds_it_on_the_rest(embedder):
    names = ("Blue Fig", "Salt Yard", "Red Door", "Rye")
    pages = [f"<title>{name * (name != 'Rye')}</title><div><p>Menu</p><b>{name}</b></div>" for name in names]
    extractor = from_names("name", embedder)
    assert site_records(extractor, *pages)[-1] == [{"name": "Rye"}]
    assert site_records(extractor, *pages, induce=False)[-1] == []


def test_the_encoder_reads_no_more_for_more_pages(embedder, monkeypatch):
    def texts_read(count):
        extractor, read = from_names("title,author,genre", embedder), []
        meaning.load_meaning.cache_clear()
        monkeypatch.setattr(
            meaning, "embed", lambda texts, folder: read.extend(texts) or embed(texts, folder)
        )
        body = "<h1>Book {0}</h1><p>by Ann Lee{0}</p><p>Drama {0}</p><p>Note {0}x: none"
        site_records(extractor, *(page(f"Book {n}", body.format(n)) for n in range(count)))
        return len(read)

    embed = meaning.embed
    assert texts_read(12) == texts_read(60)


def test_cards_are_records_with_their_own_links_and_pictures(embedder):
    jobs = [
        ("Nurse", "Mercy Health Inc.", "Austin, TX"),
        ("Chef", "Fig Group", "Denver, CO"),
        ("Clerk", "Initech LLC", "Boston, MA"),
    ]
    cards = "".join(
        f"<div><img src=/{n}.jpg><h2><a href=/j/{n}>{title}</a></h2><p>{firm}<p>{town}<p>${n + 4}0,000</div>"
        for n, (title, firm, town) in enumerate(jobs)
    )
    extractor = from_names("title,company,location,salary:price,link,image", embedder, "Job")
    (found,) = site_records(extractor, page("Jobs", f"<h1>Jobs</h1>{cards}"))
    assert [(job["title"], job["company"], job["location"]) for job in found] == jobs
    assert (found[1]["salary"], found[1]["link"], found[1]["image"]) == (
        "50000",
        "https://example.org/j/1",
        "https://example.org/1.jpg",
    )


def test_a_page_about_one_thing_is_not_taken_for_its_list_of_others(embedder):
    others = "".join(f"<li><a href=/{n}>Lamp {n}</a> ${n}5" for n in range(1, 4))
    html = page("Oak Stool", f"<h1>Oak Stool</h1><p>Price: $44<p>{LONG}<h2>More</h2><ul>{others}</ul>")
    assert site_records(from_names("name,price", embedder), html) == [[{"name": "Oak Stool", "price": "44"}]]


def test_a_page_with_several_values_of_its_own_is_not_taken_for_a_list(embedder):
    others = "".join(
        f"<div><a href=/{n}>Red Door {n}</a><p>(202) 555-015{n}<p>{LONG}</div>" for n in range(4)
    )
    html = page("Blue Fig", f"<h1>Blue Fig</h1><p>Phone: (202) 555-0141<p>Cuisine: Thai</p>{others}")
    assert site_records(from_names("name,phone,cuisine", embedder), html) == [
        [{"name": "Blue Fig", "phone": "+12025550141", "cuisine": "Thai"}]
    ]


def test_a_directory_of_names_alone_is_a_list(embedder):
    names = [f"{given} {family}" for given in ("Ann", "Bo", "Cy") for family in ("Lee", "Diaz", "Park")]
    html = page(
        "Staff", "<h1>Staff</h1><ul>" + "".join(f"<li><a href=/p>{name}</a>" for name in names) + "</ul>"
    )
    assert site_records(from_names("name,email", embedder), html) == [[{"name": name} for name in names]]


def test_what_a_site_repeats_before_a_value_is_its_label_and_its_footer_is_not_the_record(embedder):
    rows = [("Up", "Ann Lee", "1"), ("Rye", "Bo Diaz", "2"), ("Fig", "Cy Park", "3")]
    body = "<h1>{}</h1><p>202-555-014{}<div><a href=/c>Maker</a><p>{}</div><footer>Phone: 202-555-0100"
    pages = [f"<title>{name}</title>" + body.format(name, digit, maker) for name, maker, digit in rows]
    assert site_records(from_names("name,maker,phone", embedder), *pages) == [
        [{"name": name, "maker": maker, "phone": f"+1202555014{digit}"}] for name, maker, digit in rows
    ]


def test_markup_of_any_type_is_about_the_record_if_it_has_the_subjects_name(embedder):
    def item(name, colour):
        return json_ld({"@type": "Vehicle", "name": name, "color": colour})

    html = f"<h1>Salt Road</h1>{item('Iron Gate', 'Red')}{item('Salt Road', 'Teal')}"
    assert site_records(from_names("name,color", embedder), html) == [
        [{"name": "Salt Road", "color": "Teal"}]
    ]


def test_plain_text_is_a_list_only_if_many_paragraphs_have_values(embedder):
    def found(names):
        text = "\n\n".join(f"{name}\nPhone: (202) 555-014{n}" for n, name in enumerate(names))
        (reading,) = from_names("name,phone", embedder).read_site([Page("staff.txt", text=text)])
        return [a.value for record in page_records(reading) for a in record.attributes if a.name == "name"]

    names = ["Ann Lee", "Bo Diaz", "Cy Park", "Di Hart"]
    assert (found(names), found(names[:2])) == (names, [])


def test_a_long_list_is_whole(embedder):
    names = [f"Ann Lee{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(80)]
    html = f"<h1>Up</h1><h2>Cast</h2><ul><li>{'<li>'.join(names)}</ul>"
    assert site_records(from_names("title,cast:list", embedder), html)[0][0]["cast"] == names


def test_the_evidence_adds_up_and_rival_values_lower_each_other(embedder):
    books = [path.read_text(encoding="utf-8") for path in sorted((EXAMPLES / "books").iterdir())]
    extractor = from_names("title,author,price,publication_date", embedder)
    values = [a for r in extractor.read_site(site_pages(*books)) for a in page_records(r)[0].attributes]
    assert len(values) == 12
    for value in values:
        assert sigmoid(sum(share.log_odds for share in value.evidence)) == pytest.approx(value.probability)
    (tied,) = extractor.read_site(site_pages("<h1>Up</h1><p>Price: $5<p>Price: $6"))
    assert 0.5 <= page_records(tied)[0].attributes[-1].probability < 0.8


PIECES = (
    "<h1>;</h1>;<h2>;</h2>;<p>;<li>;<ul>;</ul>;<table><tr><td>;<td>;<tr><th>;<dt>;<dd>;<br>;<b>;</b>;</a>;"
    "<a href=/x>;<a href=mailto:a@b.org>;<img src=x>;<div class=price>;</div>;<i class=tags>;"
    "Tags;Title;Notes;Price;by ;Ann Lee;:; | ;, ;(;);$5;-;•;▢"
)


@settings(max_examples=150)
@given(
    pages=st.lists(
        st.lists(st.sampled_from(PIECES.split(";")), max_size=25).map("".join), min_size=1, max_size=3
    )
)
def test_any_page_gives_values_that_are_where_they_say(embedder, pages):
    extractor = from_names("title,author,tags,price,notes:passage,email,link,image", embedder)
    for reading in extractor.read_site(site_pages(*pages)):
        for value in (
            a for record in page_records(reading) for a in record.attributes if a.start is not None
        ):
            assert value.text == reading.view.page.text[value.start : value.end] != ""
