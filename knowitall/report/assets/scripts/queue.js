// The section that asks one question at a time, and shows the progress and the precision so far.

class Queue {
  skipped = new Set();

  constructor(rows) {
    this.rows = rows;
    this.groups = new GroupButtons(byId("queue-groups"), rows.index, () => this.next());
    this.questions = new Map(this.groups.groups.map((group) => [group, new Questions(rows, group)]));
    this.pane = new Pane(byId("question"), rows, {
      judge: (row, change) => rows.judge(row, { ...change, sample: this.step.of.stamp(this.step) }),
      onAnswer: () => this.next(),
      moves: button(".next", "Skip", () => this.skip()),
    });
    byId("ask-again").onclick = () => {
      this.skipped.clear();
      this.next();
    };
    byId("precision").open = !NARROW.matches;
    rows.addEventListener("change", () => this.draw());
    this.next();
  }

  chosen(group = this.groups.chosen) {
    return group ? [this.questions.get(group)] : [...this.questions.values()];
  }

  // The classes take turns, so a review that stops early has seen them all.
  steps() {
    const numbered = this.chosen().flatMap(({ steps }) => [...steps.entries()]);
    return numbered.sort((a, b) => a[0] - b[0]).map(([, step]) => step);
  }

  next() {
    this.ask(this.steps().find(({ row, of }) => of.isOpen(row) && !this.skipped.has(row)));
  }

  ask(step) {
    this.step = step;
    this.pane.show(step?.row ?? -1);
    this.draw();
  }

  answer(verdict) {
    if (this.pane.answer(verdict)) this.next();
  }

  skip() {
    if (this.step) this.skipped.add(this.step.row);
    this.next();
  }

  goTo(row) {
    const step = this.questions.get(this.rows.groupOf(row)).steps.find((own) => own.row === row);
    if (step) this.ask(step);
  }

  // The question may have been answered in the list meanwhile.
  shown() {
    if (!this.step?.of.isOpen(this.step.row)) this.next();
  }

  progress(group) {
    const asked = this.chosen(group).flatMap((own) => own.asked);
    return [asked.filter((row) => this.rows.states[row].verdict).length, asked.length];
  }

  draw() {
    const [answered, total] = this.progress();
    this.groups.draw((group) => this.progress(group).map(number).join("/"));
    Object.assign(byId("progress"), { max: total || 1, value: answered });
    byId("answered").textContent = `${number(answered)} of ${number(total)} answered`;
    byId("reason").textContent = !this.step
      ? ""
      : this.step.isRandom
        ? "This one is drawn at random."
        : "This one teaches the most.";
    byId("question").hidden = !this.step;
    byId("finished").hidden = Boolean(this.step);
    byId("ask-again").hidden = answered === total;
    const own = this.chosen().map((questions) => ({ group: questions.group, ...questions.precision() }));
    const current = own.find(({ group }) => group === this.step?.of.group) ?? own[0];
    fill(byId("precision-so-far"), current && precisionLine(current));
    fill(byId("estimates"), own.filter(({ estimates }) => estimates.length).map(precisionTable));
  }
}

const twoPlaces = (value) => value.toFixed(2);
const range = (interval) => interval.map(twoPlaces).join(" to ");

function precisionLine({ group, estimates }) {
  const chosen = estimates.findLast(({ threshold }) => threshold >= 0.5) ?? estimates[0];
  if (!chosen) return ["Precision of ", isolated(group.name), ": no estimate yet"];
  const { threshold, precision, interval } = chosen;
  return [
    "Precision of ",
    isolated(group.name),
    ` at ${threshold} or more: `,
    element("b", twoPlaces(precision)),
    " ",
    element("small.whole", `(${range(interval)})`),
  ];
}

function precisionTable({ group, estimates, waiting }) {
  const line = (tag, cells) =>
    element(
      "tr",
      cells.map((cell) => element(tag, cell)),
    );
  const figures = estimates.map(({ threshold, total, reviewed, precision, interval }) =>
    line("td", [String(threshold), number(total), number(reviewed), twoPlaces(precision), range(interval)]),
  );
  return [
    element("h3", isolated(group.name)),
    element(
      "div.scrolling",
      element(
        "table.figures",
        line("th", ["From", OF_FACTS ? "Facts" : "Records", "Reviewed", "Precision", "95% interval"]),
        figures,
      ),
    ),
    waiting &&
      element(
        "p.muted",
        `${number(waiting)} of those drawn so far ${waiting === 1 ? "has" : "have"} no verdict, which may bias this.`,
      ),
  ];
}
