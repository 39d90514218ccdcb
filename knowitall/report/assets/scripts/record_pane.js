// What the pane shows of a record. Its values are [name, text, start, end].

const MARK_COLOURS = 9;

const isSameValue = (a, b) => a[0] === b[0] && a[1] === b[1];
const namedShares = (shares) => sharesTable(shares.map((share) => ["", share.name, share.log_odds]));

// `item` is the value as extract stored it, if it did.
function valueLine(value, item, colour, actions) {
  const [name, text, start] = value;
  const normal = item ? [item.value, item.unit].filter(Boolean).join(" ") : text;
  const origin = !item
    ? "corrected"
    : start === null
      ? "from markup"
      : text !== normal && ["printed “", isolated(text), "”"];
  const summary = element(
    "summary",
    element("span", element(`mark.c${colour}`, name)),
    element("span.clamped", isolated(normal), element("small", origin)),
    item && meter(item.probability),
  );
  return element("div.attribute", element("details", summary, item && namedShares(item.evidence)), actions);
}

function valueLines({ attributes, values, save }, found, items, corrector) {
  const lines = attributes.map(({ name }, at) => {
    const own = values.filter((value) => value[0] === name);
    const itemOf = (value) => items[found.findIndex((other) => isSameValue(other, value))];
    // A page may print one value several times, and in several ways.
    const repeats = Map.groupBy(own, (value) =>
      itemOf(value) ? `${itemOf(value).value} ${itemOf(value).unit}` : value[1],
    );
    return [...repeats.values()].map((same) => {
      const value = same.find((each) => each[2] !== null) ?? same[0];
      return valueLine(value, itemOf(value), at % MARK_COLOURS, [
        button(".correct", NARROW.matches ? "✎" : "Correct", () => corrector.begin(name, same), {
          ariaLabel: `Correct ${name}`,
        }),
        button(".remove", "✕", () => save(values.filter((other) => !same.includes(other))), {
          ariaLabel: `Remove ${name}`,
          title: "Remove",
        }),
      ]);
    });
  });
  const open = attributes.filter(({ name, many }) => many || !values.some((value) => value[0] === name));
  const additions = open.map(({ name }) =>
    button("", `+ ${name}`, () => corrector.begin(name), { ariaLabel: `Add ${name}` }),
  );
  return [lines, open.length && element("p.additions", additions)];
}

// Gives its parts, and the record as the corrector takes it.
async function recordPane(rows, row, { select, judge }, corrector) {
  const stored = await detailsOf(rows.index, row);
  const page = await block(`page-${stored.page}`);
  const attributes = rows.groupOf(row).columns;
  const found = stored.attributes.map((item) => [item.name, item.text, item.start, item.end]);
  const values = rows.states[row].values ?? found;
  const save = (right) => {
    const isAsFound =
      signature({ verdict: "accepted", values: right }) === signature({ verdict: "accepted", values: found });
    judge(
      row,
      right.length ? { verdict: "accepted", values: isAsFound ? null : right } : { verdict: "rejected" },
    );
  };
  const colourOf = (name) => attributes.findIndex((attribute) => attribute.name === name) % MARK_COLOURS;
  const record = { attributes, values, save, page: page && new PageText(page, row, values, colourOf) };
  record.page?.box.addEventListener("click", (event) => {
    if (corrector.target) corrector.click(event);
    else if (event.target.matches("mark.other") && getSelection().isCollapsed)
      select?.(Number(event.target.dataset.row));
  });
  const why = element(
    "summary",
    element("span", "Record"),
    element("span.muted", "why these values belong together"),
  );
  const parts = [
    element(
      "div.title",
      element(
        "h2.clamped",
        isolated(stored.class),
        rows.lone[row] && element("small", "a value standing alone"),
      ),
      meter(stored.probability),
    ),
    withTip(
      element("p.muted.source", page?.title && element("bdi", page.title), link(stored.url)),
      page?.title ?? "",
    ),
    valueLines(record, found, stored.attributes, corrector),
    stored.evidence.length && element("div.attribute", element("details", why, namedShares(stored.evidence))),
    element("h3", "In the page ", page && element("small", "select text to make it a value")),
    record.page?.box ?? element("p.muted", "This page's text is left out of the report."),
  ];
  return { parts, record };
}
