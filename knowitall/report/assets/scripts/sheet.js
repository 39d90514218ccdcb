// The file of verdicts that `knowitall review --load` reads.

const SHEET_COLUMNS = OF_FACTS
  ? ["predicate", "name", "verdict", "id", "sample"]
  : ["class", "record", "verdict", "corrections", "url", "id", "sample"];
// As in knowitall/results/spreadsheets.py: a spreadsheet would run a cell that begins like a formula.
const FORMULA_START = /(?:^|(?<=;))(?=[\s"]*[=+\-@＝＋－＠])/g;

function csvCell(text) {
  const line = harmless(text).replace(/[\x00-\x1f\x7f-\x9f]/g, " ");
  return `"${line.replace(FORMULA_START, "'").replaceAll('"', '""')}"`;
}

function sheetRow([id, { cells, verdict, values, sample }]) {
  // Escaped, these characters pass through a cell unchanged.
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const corrections =
    verdict === "accepted" && values && JSON.stringify(values).replace(/[;\x7f-\xa0\u2000-\u206f]/g, escaped);
  const word = { accepted: "yes", rejected: "no" }[verdict] ?? "clear";
  const row = { ...cells, verdict: word, corrections, id: `id:${id}`, sample };
  return SHEET_COLUMNS.map((column) => row[column] || "");
}

// The name has the time in it. A browser would save a second verdicts.csv under a name that the page never
// learns, and the command would load the first.
function downloadSheet(marks) {
  const now = new Date();
  const time = new Date(now - now.getTimezoneOffset() * 60_000)
    .toISOString()
    .replace(/[-:]|\..*/g, "")
    .replace("T", "-");
  const name = `${marks.run.stem}verdicts-${time}.csv`;
  const lines = [SHEET_COLUMNS, ...[...marks.given].map(sheetRow)];
  const text = "\ufeff" + lines.map((line) => line.map(csvCell).join(",") + "\n").join("");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  Object.assign(element("a"), { href, download: name }).click();
  return name;
}
