import pytest

from transforms.fetch.responses import Response
from transforms.fetch.robots import MAX_ROBOTS_BYTES, Robots


def robots(text):
    return Robots(Response("http://a.test/robots.txt", 200, {}, text.encode(), 0))


@pytest.mark.parametrize(
    ("text", "allowed", "forbidden"),
    [
        ("User-agent: *|Disallow: /a|Allow: /a/b", "/ /a/b /A", "/a /ab /a/c"),
        ("User-agent: *|Disallow: /a|Allow: /a", "/a", ""),
        ("User-agent: *|Disallow: /*.pdf$|Disallow: /*?id=", "/a.pdf?x /a", "/x/a.pdf /a?id=1"),
        ("User-agent: *|Disallow:", "/ /a", ""),
        ("Disallow: /", "/", ""),
        ("User-agent: *|Disallow: /|User-agent: KnowItAll|Disallow: /a", "/b", "/a"),
        ("User-agent: *|Allow: /|User-agent: knowitall/0.1|Disallow: /", "", "/"),
        (
            "User-agent: knowitall|Disallow: /a|User-agent: x|Disallow: /b|"
            "User-agent: knowitall|Disallow: /c",
            "/b",
            "/a /c",
        ),
        ("User-agent: x|User-agent: knowitall||Disallow: /a # why", "/b", "/a"),
        ("User-agent: know|Allow: /|User-agent: knowitall-news|Allow: /|User-agent: *|Disallow: /", "", "/a"),
        ("User-agent: *|Disallow: /|Allow: /index.html", "/index.html", "/"),
        ("User-agent: *|Disallow: /ツ|Disallow: /%62ar", "/a", "/%E3%83%84 /bar"),
        ("User-agent: *|Disallow: /a?to=https://b.test", "/a?to=b", "/a?to=https%3A%2F%2Fb.test"),
        ("User-agent: *|Disallow: /a?to=https%3a%2f%2fb.test", "/a?to=b", "/a?to=https://b.test"),
        ("User-agent: *|Disallow: /a%2fb|Disallow: /%7Ej|Disallow: /x-%2A", "/a/b /x-y", "/a%2Fb /~j /x-*"),
        ("User-agent: knowitall|Crawl-delay: 5|User-agent: x|Disallow: /a", "/b", "/a"),
        ("User-agent: *|Content-Signal: search=yes||User-agent: x|Disallow: /a", "/b", "/a"),
        ("User-agent: *|Disallow: /a|Crawl-delay: 5|Sitemap: http://a.test/s|Disallow: /b", "/c", "/a /b"),
        ("User-agent: *|Disallow:|User-agent: x|Disallow: /", "/a", ""),
        ("User agent *|Dissallow /a|User-agent: 360Spider|Disallow: /b", "/b", "/a"),
        ("\ufeffuser-agent:*|DISALLOW:/a", "/b", "/a"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_rfc_9309(text, allowed, forbidden, newline):
    rules = robots(text.replace("|", newline))
    paths = allowed.split() + forbidden.split()
    assert [path for path in paths if rules.allows("http://a.test" + path)] == allowed.split()


@pytest.mark.parametrize(("value", "seconds"), [("2", 2), ("0.5", 0.5), ("soon", 0), ("-1", 0), ("nan", 0)])
def test_crawl_delay(value, seconds):
    assert robots(f"User-agent: x\nCrawl-delay: 9\n\nUser-agent: *\nCrawl-delay: {value}").delay == seconds


def test_500_kibibytes_are_read_and_a_rule_is_never_cut_in_half():
    start = "User-agent: *\n#" + "x" * 500 * 2**10 + "\nDisallow: /\n#"
    rules = robots(start.ljust(MAX_ROBOTS_BYTES - len("\nAllow: /"), "x") + "\nAllow: /public")
    assert not rules.allows("http://a.test/private")
