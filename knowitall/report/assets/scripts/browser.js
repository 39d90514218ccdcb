// The section of results: what the filters leave of the rows, and the pane beside their list.

const BINS = 25;
const BEST_FIRST = { id: "probability", direction: -1 };
const OPENED = "#results/opened";

class Browser {
  sort = BEST_FIRST;

  constructor(rows) {
    this.rows = rows;
    this.pane = new Pane(byId("details"), rows, {
      select: (row) => this.list.select(row),
      judge: (row, change) => rows.judge(row, change),
      moves: [
        button(".narrow-only", "‹ List", () => history.back()),
        button(".narrow-only.next", "Next ›", () => this.list.move(1)),
      ],
    });
    this.list = new List(rows, {
      onSelect: (row) => this.pane.show(row),
      onOpen: () => NARROW.matches && (location.hash = OPENED),
      onSort: (id) => this.sortBy(id),
    });
    this.groups = new GroupButtons(byId("groups"), rows.index, () => this.arrange());
    byId("search").oninput = () => this.search();
    byId("threshold").oninput = byId("only").oninput = () => this.filter();
    NARROW.addEventListener("change", () => this.arrange());
    // A row stays where it is when it is judged, so that a slip can be seen.
    rows.addEventListener("change", () => {
      this.drawTotals();
      this.drawCounts();
      this.list.draw();
    });
    this.found = rows.all;
    this.drawTotals();
    this.arrange();
  }

  search() {
    const words = searchWords(byId("search").value);
    const { name, also, printed } = this.rows.index;
    const textOf = (row) =>
      OF_FACTS ? [name[row], also[row]] : [name[row], printed[row], also[row], shortName(also[row])];
    this.texts ??= this.rows.all.map((row) => searchable(textOf(row).flat(2).join("\n")));
    this.matches = words.length ? this.texts.map((text) => words.every((word) => text.includes(word))) : null;
    this.found = this.matching(this.rows.all);
    this.filter();
  }

  matching(rows) {
    return this.matches ? rows.filter((row) => this.matches[row]) : rows;
  }

  inGroup(rows, group) {
    return group && this.groups.groups.length > 1
      ? rows.filter((row) => this.rows.groupOf(row) === group)
      : rows;
  }

  sortBy(id) {
    const { first = 1 } = this.list.columns.find((column) => column.id === id);
    this.sort = { id, direction: id === this.sort.id ? -this.sort.direction : first };
    this.list.selected = -1;
    this.arrange();
  }

  arrange() {
    const members = this.inGroup(this.rows.all, this.groups.chosen);
    const columns = columnsFor(this.rows, this.groups.chosen, members);
    byId("results").classList.toggle("tabular", OF_FACTS && this.groups.chosen?.columns.length > 2);
    if (!columns.some(({ id }) => id === this.sort.id)) this.sort = BEST_FIRST;
    const column = columns.find(({ id }) => id === this.sort.id);
    this.ordered = sorted(this.rows, members, column, this.sort.direction);
    this.list.setColumns(columns, this.sort);
    this.filter();
  }

  ofKind(chosen) {
    const { rows } = this;
    const kind = byId("only").value;
    if (kind === "whole" || kind === "lone")
      return chosen.filter((row) => rows.lone[row] === (kind === "lone"));
    return kind ? chosen.filter((row) => (rows.states[row].verdict ?? "none") === kind) : chosen;
  }

  filter() {
    const threshold = byId("threshold").valueAsNumber;
    const candidates = this.ofKind(this.matching(this.ordered));
    this.drawHistogram(candidates, threshold);
    this.drawCounts();
    this.list.show(candidates.filter((row) => this.rows.reaches(row, threshold)));
  }

  drawHistogram(rows, threshold) {
    const bins = Array(BINS).fill(0);
    const { probability } = this.rows.index;
    rows.forEach((row) => bins[Math.min(BINS - 1, Math.floor(probability[row] * BINS))]++);
    const tallest = Math.max(...bins, 1);
    const bars = bins.map((count, bin) => {
      const bar = element((bin + 0.5) / BINS >= threshold ? "i.passing" : "i");
      // The square root keeps small bins visible beside the two crowded ends.
      bar.style.height = `${100 * Math.sqrt(count / tallest)}%`;
      return bar;
    });
    fill(byId("histogram"), bars);
    byId("threshold-value").value = threshold.toFixed(2);
  }

  drawCounts() {
    const { rows } = this;
    const tallies = rows.count(this.ofKind(this.found), byId("threshold").valueAsNumber);
    this.groups.draw((group) => {
      const { whole, lone } = tallies.get(group);
      return number(whole) + (lone ? ` + ${number(lone)} alone` : "");
    });
    const all = this.totals;
    const { whole, lone, rejected } = tallies.get(this.groups.chosen);
    const struck = rejected ? `; ${number(rejected)} rejected` : "";
    byId("status").textContent =
      `${number(whole)} of ${counted(all.whole, NOUN)}${standingAlone(lone)}${struck}`;
  }

  drawTotals() {
    const [all, sure] = [0, SURE].map((threshold) => this.rows.count(this.rows.all, threshold).get(null));
    this.totals = all;
    const best = `${number(sure.whole)} at ${SURE} or more`;
    byId("totals").textContent = `${counted(all.whole, NOUN)}, ${best}${standingAlone(all.lone)}`;
  }

  answer(verdict) {
    const { list } = this;
    if (!list.isInView()) return list.select(list.selected);
    if (this.pane.answer(verdict)) list.move(1);
  }

  skip() {
    this.list.move(1);
  }

  goTo(row) {
    this.list.select(row);
  }
}
