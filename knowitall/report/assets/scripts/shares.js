// The table of what was weighed. Each share is [part, name, log odds, hits].

const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(2);

function sharesTable(shares) {
  const largest = Math.max(...shares.map((share) => Math.abs(share[2])), 0.01);
  const isPrior = (share) => (share[0] || share[1]) === "prior";
  const ordered = shares.toSorted((a, b) => isPrior(b) - isPrior(a) || b[2] - a[2]);
  const rows = ordered.map(([part, name, logOdds, hits]) => {
    const bar = element(logOdds < 0 ? "i.against" : "i.for");
    bar.style.width = `${(50 * Math.abs(logOdds)) / largest}%`;
    return element(
      "tr",
      element(
        "td",
        part && part !== name && element("span.tag", part),
        isolated(name),
        hits != null && element("small", counted(hits, "hit")),
      ),
      element("td.weight", bar),
      element("td.figure", signed(logOdds)),
    );
  });
  return element("table.shares", rows);
}
