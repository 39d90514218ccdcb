from itertools import product

import pytest

from schemas.corpus import Page
from schemas.focus import Focus
from transforms.assess.candidates import to_evidence
from transforms.chunk.tagger import tag_sentences
from transforms.corpus.documents import to_document
from transforms.rules.extractor import RuleExtractor
from transforms.rules.instantiate import instantiate, rules_for
from transforms.rules.parser import parse_rules, shipped_templates
from transforms.rules.screen import Screen

FOCUS = Focus.model_validate(
    {
        "classes": {
            **dict.fromkeys(("Country", "Film", "Athlete", "SportsTeam", "Company", "Actor")),
            "City": ["city", "town"],
            "Water": ["body of water"],
            "Fungus": {"proper": False},
            "Supplier": {"contexts": ["invoice from X", "X Inc."]},
            "Official": {"contexts": ["Sen. X", "Asst. Insp. X"]},
            "Base": {"contexts": ["X-based", "pro-X"]},
            "Drug": {"proper": False},
            "Disease": {"proper": False},
        },
        "relations": {
            "causes": {"arguments": ["Drug", "Disease"], "contexts": ["X-induced Y"]},
            "capitalOf": {"arguments": ["City", "Country"], "names": ["capital"]},
            "playsFor": {"arguments": ["Athlete", "SportsTeam"], "phrases": ["plays for", "played for"]},
            "acquired": {"arguments": ["Company", "Company"], "phrases": ["acquired", "co-owns"]},
        },
    }
)
RULES = rules_for(FOCUS, [*shipped_templates("paper.rules"), *shipped_templates("full.rules")])


@pytest.fixture(scope="module")
def mentions(spacy_model):
    screen = Screen(RULES)

    def find(text, title="", rules=None, resolve=True):
        content = {"html" if text.startswith("<") else "text": text}
        document = to_document(Page(url="u", title=title, **content))
        sentences = list((Screen(rules) if rules else screen).sentences(document))
        extractor = RuleExtractor(rules or RULES, resolve)
        found = (
            m for sentence in tag_sentences(sentences, spacy_model) for m in extractor.mentions(sentence)
        )
        return list(found)

    return find


def names(mentions, predicate):
    return {" | ".join(mention.arguments) for mention in mentions if mention.predicate == predicate}


@pytest.mark.parametrize(
    ("text", "predicate", "expected"),
    [
        ("We fly to cities such as Oslo, Split, and San Marino.", "City", "Oslo; Split; San Marino"),
        ("He saw towns like Frankfurt am Main and St. Ives.", "City", "Frankfurt am Main; St. Ives"),
        ("During the strike Turin, Genoa and other cities were quiet.", "City", "Turin; Genoa"),
        ("In cities such as Lagos, Siemens runs trains.", "City", "Lagos"),
        ("Peru is a mountainous country in South America.", "Country", "Peru"),
        ("Inside is a town of tents.", "City", ""),
        ("Nearby Tartu is a university town.", "City", "Tartu"),
        ("Today, Tartu, once a fort, is a city.", "City", "Tartu"),
        ("The Tarn is a body of water. We swam in the Tarn.", "Water", "Tarn"),
        ("The Matrix is a film.", "Film", "The Matrix"),
        ("Oracle acquired Siebel Systems, Inc. in May.", "acquired", "Oracle | Siebel Systems, Inc."),
        ("Patsy Cline was a country singer.", "Country", ""),
        ("Greenland is not a country.", "Country", ""),
        ("It has data on countries such as road maps and timetables.", "Country", ""),
        ("They trade with countries such as the Gambia and Mali.", "Country", "Gambia; Mali"),
        (
            'He made films such as "12 Angry Men" (1957) and "On the Beach".',
            "Film",
            "12 Angry Men; On the Beach",
        ),
        ("<p>See films such as <i>The Man from Laramie</i>.</p>", "Film", "The Man from Laramie"),
        ("They swam in bodies of water such as Lake Ohrid.", "Water", "Lake Ohrid"),
        ("We pick fungi such as morels and truffles.", "Fungus", "morel; truffle"),
        ("Yeast is a fungus. Bakers use yeast.", "Fungus", "yeast"),
        ("We paid an invoice from Acme Tools last week.", "Supplier", "Acme Tools"),
        ("Quito is the capital of Ecuador.", "capitalOf", "Quito | Ecuador"),
        ("The capital of Ghana is Accra.", "capitalOf", "Accra | Ghana"),
        ("Al Roy plays for the Leeds Owls of the Northern League.", "playsFor", "Al Roy | Leeds Owls"),
        ("We saw countries such as the Republic of the Congo.", "Country", "Republic of the Congo"),
        ("Oracle acquired Sun and Siebel.", "acquired", "Oracle | Sun; Oracle | Siebel"),
        ("Disney never acquired Pixar.", "acquired", ""),
        ("Cisplatin-induced nephrotoxicity was seen.", "causes", "cisplatin | nephrotoxicity"),
        ("They treated aspirin-induced asthma.", "causes", "aspirin | asthma"),
        ("A New York-based firm won.", "Base", "New York"),
        ("We like evidence-based medicine.", "Base", ""),
        ("The pro-Norvia party won.", "Base", "Norvia"),
        ("Wexlar is a Leeds-based company.", "Company", "Wexlar"),
        ("Sen. Alma Voss voted no.", "Official", "Alma Voss"),
        ("We asked Asst. Insp. Ida Brandt about it.", "Official", "Ida Brandt"),
        ("Yarrow Inc. raised prices.", "Supplier", "Yarrow"),
        ("She left Yarrow Inc.", "Supplier", "Yarrow"),
        ("We met companies such as Yarrow Inc. Prices rose.", "Company", "Yarrow Inc"),
        ("Wexlar co-owns Oltena.", "acquired", "Wexlar | Oltena"),
        ("Some towns (e.g. Delft and Gouda) flooded.", "City", "Delft; Gouda"),
        ("Some towns, e.g., Delft, flooded.", "City", "Delft"),
        ("Old towns, for example Delft and Gouda, have canals.", "City", "Delft; Gouda"),
        ("In some towns, for example, Siemens runs trains.", "City", ""),
        ("We stop in two towns, which may include Delft and Gouda.", "City", "Delft; Gouda"),
        ("We stop in towns such as: Delft, Gouda.", "City", "Delft; Gouda"),
        ("Major cities include:\n- Delft (1246)\n- Gouda, for cheese\nContact Us", "City", "Delft; Gouda"),
        ("Major cities include:\nDelft\nDen Helder\n\nTrains run hourly.", "City", "Delft; Den Helder"),
        ("Major cities include:\n\nNone of them is listed here.", "City", ""),
        (
            "<p>Countries include:<ul><li>Trinidad and Tobago<li>Peru</ul><h2>Prices</h2>",
            "Country",
            "Trinidad and Tobago; Peru",
        ),
        (
            "<table><tr><td>In cities such as:<ul><li>Delft<li>Gouda</ul><td>Open</table>",
            "City",
            "Delft; Gouda",
        ),
        ("<table><tr><td>Our cities include:<br>Delft<br>Gouda<td>Daily</table>", "City", "Delft; Gouda"),
        ("We saw actors such as Ohio Gov. Al Roy and Utah Rep. Jo Lund.", "Actor", "Al Roy; Jo Lund"),
        ("The clinic ran out of vitamin D. Leiden is a city that had plenty.", "City", "Leiden"),
        ("We saw actors such as J. K. Lund.", "Actor", "J. K. Lund"),
        (
            "They study diseases, including Alzheimer's, diabetes, lupus, and arthritis.",
            "Disease",
            "Alzheimer's; diabetes; lupus; arthritis",
        ),
        (
            "We met companies such as Partners for Marine Freight and Oltena.",
            "Company",
            "Partners for Marine Freight; Oltena",
        ),
        ("They hired actors such as Tom Banks for Hamlet.", "Actor", "Tom Banks"),
    ],
)
def test_sentences(mentions, text, predicate, expected):
    assert names(mentions(text), predicate) == set(filter(None, expected.split("; ")))


def test_the_papers_method_reads_hyphens_and_full_stops_too(mentions):
    found = mentions("Cisplatin-induced nephrotoxicity was seen. Yarrow Inc. raised prices.", resolve=False)
    assert (names(found, "causes"), names(found, "Supplier")) == ({"cisplatin | nephrotoxicity"}, {"Yarrow"})
    assert "X-induced Y" in {mention.rule for mention in found}


TOWNS = ["Al " + "".join(parts).title() for parts in product(*[[c + v for c in "bdklm" for v in "aou"]] * 3)]


@pytest.mark.parametrize("sentence", ["We fly to cities such as {}.", "We fly to {} and other cities."])
def test_a_long_list_is_read_to_its_end_or_to_a_whole_name(mentions, sentence):
    assert names(mentions(sentence.format(", ".join(TOWNS[:600]))), "City") == set(TOWNS[:600])
    longer = [f"{town} Kalamazoo" for town in TOWNS]
    assert set(longer) > names(mentions(sentence.format(", ".join(longer))), "City") != set()


def test_a_long_list_of_common_nouns_is_read_to_its_end(mentions):
    nouns = """asthma cancer malaria cholera typhoid influenza pneumonia anemia leukemia epilepsy eczema
    leprosy smallpox tuberculosis hepatitis bronchitis meningitis dementia glaucoma lymphoma melanoma
    dysentery diphtheria polio osteoporosis schizophrenia""".split()  # noqa: SIM905
    assert names(mentions(f"They treat diseases such as {', '.join(nouns)}, and gout."), "Disease") == {
        *nouns,
        "gout",
    }


def test_a_headline_is_not_what_it_stands_for(mentions):
    headline = "The Folly of the Furnace Rescue"
    for title in ("", headline):
        assert not mentions(f"{headline}\n\nIt is a company that makes furnaces.", title)
    assert names(mentions("Wexlar\n\nIt is a company that makes furnaces.", "Wexlar"), "Company") == {
        "Wexlar"
    }


def test_a_template_may_use_a_relations_passive_and_event(mentions):
    templates = """
        NP2 "was" passive(Relation) "by" NP1 => Relation(head(NP1), head(NP2))
        event(Relation) "of" NP2 "by" NP1 => Relation(head(NP1), head(NP2))
    """
    rules = [rule for template in parse_rules(templates) for rule in instantiate(template, FOCUS)]
    text = "Pixar was acquired by Disney. The acquisition of Sun by Oracle closed."
    assert names(mentions(text, rules=rules), "acquired") == {"Disney | Pixar", "Oracle | Sun"}


def test_a_region_after_a_place_is_its_qualifier(mentions):
    found = mentions("Jobs moved to cities such as Reno, Nevada; and Provo, Utah.")
    assert {(m.arguments[0], m.qualifier) for m in found} == {("Reno", "Nevada"), ("Provo", "Utah")}
    found = mentions("Reno, Nevada is a city in the west.", title="Reno, Nevada")
    assert [(m.arguments[0], m.qualifier) for m in found] == [("Reno", "Nevada")]


def test_pronouns_and_surnames_stand_for_the_subject(mentions):
    text = "Ana Maria Silva (born 1990) is a footballer. She played for Benfica. Silva now plays for Arsenal."
    found = names(mentions(text, title="Ana Silva"), "playsFor")
    assert found == {"Ana Silva | Benfica", "Ana Silva | Arsenal"}


@pytest.mark.parametrize(("between", "joint"), [("", " "), ("Her father sold fish. ", " … ")])
def test_the_evidence_of_a_pronoun_begins_with_the_sentence_that_names_it(mentions, between, joint):
    lead = "Ana Maria Silva (born 1990) is a footballer."
    found = mentions(f"{lead} {between}She played for Benfica.", title="Ana Silva")
    (evidence,) = {to_evidence(m) for m in found if m.predicate == "playsFor"}
    assert evidence.sentence == f"{lead}{joint}She played for Benfica."
    assert evidence.sentence[evidence.start : evidence.end] == "She played for Benfica"


def test_a_cut_off_title_is_completed(mentions):
    text = 'Critics liked "The Third Man Returns" at once. Films such as Third Man Returns are rare.'
    assert names(mentions(text), "Film") == {"The Third Man Returns"}


def test_the_papers_figures_run_as_printed(mentions):
    figures = """
        NP1 "such as" NPList2
        & head(NP1)="countries"
        & properNoun(head(each(NPList2)))
        =>
        instanceOf(Country,head(each(NPList2)))
        keywords: "countries such as"

        NP1 "plays for" NP2
        & properNoun(head(NP1))
        & head(NP2)="Seattle Mariners"
        =>
        instanceOf(Athlete,head(NP1))
        & instanceOf(SportsTeam,head(NP2))
        & playsFor(head(NP1),head(NP2))
        keywords: "plays for", "Seattle Mariners"
    """
    text = (
        "We serve large countries such as Great Britain, France, and Germany. "
        "Ichiro Suzuki plays for the Seattle Mariners. Derek Jeter plays for the Yankees."
    )
    found = mentions(text, rules=parse_rules(figures))
    assert names(found, "Country") == {"Great Britain", "France", "Germany"}
    assert names(found, "playsFor") == {"Ichiro Suzuki | Seattle Mariners"}


def test_a_rule_may_have_phrase_slots_and_three_arguments(mentions):
    rule = """
        NP1 "sold" NP2 "for" P3 "in cash" & properNoun(head(NP1))
        => instanceOf(Company, head(NP1)) & sold(head(NP1), head(NP2), P3)
    """
    found = mentions("Ford sold Volvo for nearly two billion in cash.", rules=parse_rules(rule))
    assert names(found, "sold") == {"Ford | Volvo | nearly two billion"}
