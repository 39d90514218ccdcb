// What the pane shows of a fact.

const PRONOUN = /\b(he|she|it|they|him|her|them|his|its|their)\b/i;

// Says whom a pronoun was taken for, since that is the step to check. Runs of 0.1.0 have no sentence that names it.
function reference(span, names) {
  const unnamed = names.filter((name) => !fold(span).includes(fold(name).split(" ").at(-1)));
  const pronoun = unnamed.length === 1 && PRONOUN.exec(span);
  return pronoun && element("p.reference", `“${pronoun[0]}” is taken for `, isolated(unnamed[0]));
}

function quotation([before, span, after, url, page, rule, qualifier], names) {
  const how = [
    page && `page ${page}`,
    qualifier && ["qualifier: ", isolated(qualifier)],
    ["rule: ", isolated(rule)],
  ];
  const mark = Object.assign(element("mark", span), { dir: "auto" });
  return element(
    "blockquote",
    Object.assign(element("p", before, mark, after), { dir: "auto" }),
    reference(span, names),
    element(
      "small",
      link(url),
      how.filter(Boolean).map((part) => [" · ", part]),
    ),
  );
}

async function factPane(rows, row) {
  const { index } = rows;
  const fact = await detailsOf(index, row);
  const figures = [
    `${counted(fact.mentions, "mention")} in ${counted(index.count[row], "document")}, first in cycle ${fact.cycle}.`,
    fact.hits != null && ` The name has ${counted(fact.hits, "hit")}.`,
    index.also[row] && [" Also written ", isolated(index.also[row].split("\n"), "; "), "."],
  ];
  const shown = fact.evidence.length < fact.mentions && `${fact.evidence.length} of ${number(fact.mentions)}`;
  return [
    withTip(element("h2.clamped", rows.shownName(row)), rows.nameOf(row)),
    element("p.lead", element("span.tag", isolated(rows.groupOf(row).name)), meter(index.probability[row])),
    element("p.muted.clamped", figures),
    fact.evidence.length && element("h3", "Sentences ", element("small", shown)),
    fact.evidence.map((mention) => quotation(mention, rows.cellsOf(row))),
    fact.shares.length && element("h3", "Why this probability ", element("small", "log odds")),
    sharesTable(fact.shares),
  ];
}
