// Starting the page, and moving between its sections.

const sections = {};

function showSection() {
  const links = [...document.querySelectorAll("nav a")];
  const current = links.find((anchor) => anchor.hash === location.hash) ?? links[0];
  for (const anchor of links) {
    anchor.ariaCurrent = anchor === current ? "page" : null;
    byId(anchor.hash.slice(1)).hidden = anchor !== current;
  }
  byId("results").classList.toggle("opened", location.hash === OPENED);
  shownSection()?.shown?.();
  shownSection()?.pane.shown();
}

function shownSection() {
  return Object.entries(sections).find(([id]) => !byId(id).hidden)?.[1];
}

function start(index) {
  const rows = new Rows(index, new Marks(index.run));
  const undo = () => {
    const row = rows.undo();
    if (row !== undefined) shownSection()?.goTo(row);
  };
  new SaveBar(rows, undo);
  Object.assign(sections, { results: new Browser(rows), review: new Queue(rows) });
  addEventListener(
    "keydown",
    (event) => shownSection() && press(event, shownSection(), undo) && event.preventDefault(),
  );
  // What was typed while the data was being unpacked.
  if (byId("search").value) sections.results.search();
}

// The pane's way back is the browser's, which after a reload might leave the report.
if (location.hash === OPENED) history.replaceState(null, "", "#results");
addEventListener("hashchange", showSection);
showSection();
block("index").then(
  start,
  (error) => (byId("status").textContent = `This browser could not unpack the report: ${error.message}`),
);
