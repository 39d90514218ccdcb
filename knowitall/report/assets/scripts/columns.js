// The list's columns. Each has a `title`, a `cell` and a sort `key` for a row, and its least `width` in pixels.
// One with a `share` takes that much of the room that is left.

const CHARACTER_WIDTH = 8;
const ROWS_MEASURED = 200;

// `members` are the rows of the group, or all rows if none is chosen.
function columnsFor(rows, group, members) {
  const { index } = rows;
  const hasParts = group?.columns.length > 1;
  const isTight = NARROW.matches || hasParts;
  const count = {
    id: "count",
    title: hasParts ? "Docs" : "Documents",
    width: hasParts ? 48 : 88,
    first: -1,
    className: "muted.figure",
    key: (row) => index.count[row],
    cell: (row) => number(index.count[row]),
  };
  const probability = {
    id: "probability",
    title: isTight ? "Prob." : "Probability",
    width: isTight ? 56 : 104,
    first: -1,
    className: "pinned",
    cell: (row) => (isTight ? shownProbability(index.probability[row]) : meter(index.probability[row])),
  };
  const source = OF_FACTS
    ? !group && textColumn("group", "Predicate", (row) => rows.groupOf(row).name)
    : textColumn("page", "Page", (row) => shortName(index.also[row]).replace(/^\w+:\/\/(www\.)?/, ""));
  const names = group?.columns.length
    ? group.columns.map((column, at) => partColumn(rows, column, at, members))
    : [nameColumn(rows)];
  return [...names, ...(NARROW.matches ? [] : [source, OF_FACTS && count]), probability].filter(Boolean);
}

function textColumn(id, title, textOf) {
  return {
    id,
    title,
    width: 90,
    share: 90,
    className: "muted",
    key: textOf,
    cell: (row) => isolated(textOf(row)),
  };
}

function nameColumn(rows) {
  const { also } = rows.index;
  const aliases = (row) => OF_FACTS && also[row] && element("small", isolated(also[row].split("\n"), "; "));
  return {
    id: "name",
    title: OF_FACTS ? "Name" : "Values",
    width: 140,
    share: 300,
    key: (row) => fold(rows.nameOf(row)),
    cell: (row) => [rows.shownName(row), aliases(row)],
  };
}

// One argument of a relation, or one attribute. Dates and amounts sort by their normal forms, and are not cut.
function partColumn(rows, { name, typed }, at, members) {
  const texts = (row) => [rows.cellsOf(row)[at] ?? []].flat();
  const lengths = members.slice(0, ROWS_MEASURED).map((row) => texts(row).join("; ").length);
  const wanted = CHARACTER_WIDTH * Math.min(40, Math.max(name.length + 1, ...lengths) + (at ? 1 : 2));
  return {
    id: `part-${at}`,
    title: name,
    width: Math.min(wanted, typed ? 160 : 130),
    share: wanted,
    key: (row) => (typed ? rows.index.keys?.[row]?.[at] : fold(texts(row).join(" ")) || null),
    cell: (row) => isolated(texts(row), "; "),
  };
}

// Rows with nothing in the column come last, in either direction. By probability, lone values follow the records.
function sorted(rows, chosen, column, direction) {
  const { probability, count, lone } = rows.index;
  const best = (a, b) => probability[b] - probability[a] || count[b] - count[a];
  if (column.id === "probability")
    return chosen.toSorted((a, b) => (lone && lone[a] - lone[b]) || -direction * best(a, b));
  const keys = Array(probability.length);
  for (const row of chosen) keys[row] = column.key(row) ?? null;
  const byKey = (a, b) => (a === null) - (b === null) || (a < b ? -direction : a > b ? direction : 0);
  return chosen.toSorted((a, b) => byKey(keys[a], keys[b]) || best(a, b));
}
