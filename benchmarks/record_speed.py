"""Pages a second on one core beside spaCy's full pipeline, and how time grows with a page's records.

    python -m benchmarks.record_speed DATA

Times are CPU seconds in one process, without start-up. Extraction is timed from HTML to rows, and spaCy
on the text that extraction found in every few of the same pages, scaled to all of their text.
"""

import argparse
import gc
import re
import time
from collections import Counter
from pathlib import Path

import spacy

from benchmarks.labelled_sets import read_set
from benchmarks.records import ONTOLOGIES
from knowitall.jobs.ontology_files import load_ontology
from schemas.corpus import Page
from transforms.language.model import find_model
from transforms.models.hub import find_embedder
from transforms.records.batches import batch_count, in_batches, site_key, weight
from transforms.records.rows import page_records


def timed_extraction(ontology: Path, pages: list[Page]) -> tuple[float, list[str], int]:
    """The seconds, each page's text, and the number of records."""
    extractor, texts, records = load_ontology(ontology).extractor, [], 0
    extractor.embedder = find_embedder(None, print)
    sizes = Counter[str]()
    for page in pages:
        sizes[site_key(page)] += weight(page)
    started = time.process_time()
    for batch in in_batches(pages, {site: batch_count(size) for site, size in sizes.items()}):
        for reading in extractor.read_site(batch):
            texts.append(reading.view.page.text)
            records += len(page_records(reading))
    return time.process_time() - started, texts, records


def listing(size: int) -> Page:
    cards = "".join(
        f'<li><h3 class="title"><a href="/p/{n}">Walnut shelf, model {n}</a></h3><p>Oiled by hand.</p>'
        f'<span class="price">${n + 5}.99</span><button>Add to cart</button></li>'
        for n in range(size)
    )
    return Page("https://shop.example/all", html=f"<h1>Shelves</h1><ul>{cards}</ul>")


def large_site(pages: list[Page], size: int) -> list[Page]:
    """Copies of one site's pages, with other headings and digits so that no two are the same."""

    def copy(number: int) -> Page:
        page, digits = pages[number % len(pages)], f"{number:03}"[::-1]
        html = re.sub(r">[^<]+", lambda text: re.sub(r"\d{3}\b", digits[:3], text[0]), page.html or "")
        return Page(f"{page.url}#{number}", site=page.site, html=html.replace("</h1>", f" {number}</h1>"))

    return [*map(copy, range(size))]


def read_pages(data: Path, name: str) -> list[Page]:
    rows = [row for side in (False, True) for row in read_set(data, name, held_out=side)[0]]
    return [Page(row["url"], site=row["site"], html=row["html"]) for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with data/pages")
    data, model = parser.parse_args().data, spacy.load(find_model())
    # As in a worker, and for both sides.
    gc.freeze()
    gc.set_threshold(50_000)
    books = [page for page in read_pages(data, "swde-book") if page.site == "christianbook"]
    for title, ontology, pages, step in (
        ("product.yaml", ONTOLOGIES / "product.yaml", read_pages(data, "products"), 4),
        ("listing.yaml", ONTOLOGIES / "listing.yaml", read_pages(data, "listings-en"), 4),
        ("names alone", data / "data/pages/swde-book/ontology.yaml", large_site(books, 1_000), 50),
    ):
        seconds, texts, _ = timed_extraction(ontology, pages)
        started = time.process_time()
        for _ in model.pipe(texts[::step], batch_size=4):
            pass
        baseline = (time.process_time() - started) * sum(map(len, texts)) / sum(map(len, texts[::step]))
        print(
            f"{title}: {len(pages) / seconds:.1f} pages/s; "
            f"spaCy {len(pages) / baseline:.2f} pages/s; {baseline / seconds:.1f} times its speed",
            flush=True,
        )
    for size in (100, 1_000, 10_000):
        seconds, _, records = min(
            timed_extraction(ONTOLOGIES / "listing.yaml", [listing(size)]) for _ in range(3)
        )
        print(f"{size:,} offers on a page: {records:,} records in {seconds:.3f} s")


if __name__ == "__main__":
    main()
