// The report's facts or records with their verdicts, and the history of judging them.

const ARGUMENT_SEPARATOR = " | ";
const VALUE_SEPARATOR = " · ";

class Rows extends EventTarget {
  history = [];

  constructor(index, marks) {
    super();
    this.index = index;
    this.marks = marks;
    this.all = index.group.map((_, row) => row);
    this.refresh();
    marks.addEventListener("change", () => this.refresh());
  }

  refresh() {
    const { id, lone } = this.index;
    const judged = new Map([...Object.entries(this.marks.run.verdicts), ...this.marks.given]);
    this.states = Array(id.length).fill(NO_VERDICT);
    if (judged.size) this.numbers ??= new Map(id.map((own, row) => [own, row]));
    for (const [own, state] of judged) if (this.numbers.has(own)) this.states[this.numbers.get(own)] = state;
    this.lone = lone?.map((isLone, row) => {
      const { verdict, values } = this.states[row];
      return isLone && !(verdict === "accepted" && values?.some(([name]) => name !== values[0][0]));
    });
    this.dispatchEvent(new Event("change"));
  }

  groupOf(row) {
    return this.index.groups[this.index.group[row]];
  }

  // accepted, corrected, rejected or null
  outcomeOf(row) {
    const { verdict, values } = this.states[row];
    return verdict === "accepted" && values ? "corrected" : verdict;
  }

  // A fact's arguments, or a record's values for each attribute.
  cellsOf(row) {
    const values = !OF_FACTS && this.marks.given.get(this.index.id[row])?.values;
    if (!values) return OF_FACTS ? [this.index.name[row]].flat() : this.index.name[row];
    const textsOf = ({ name }) => values.filter((value) => value[0] === name).map((value) => value[1]);
    return this.groupOf(row).columns.map((column) => [...new Set(textsOf(column))]);
  }

  nameOf(row) {
    return this.cellsOf(row)
      .flat()
      .join(OF_FACTS ? ARGUMENT_SEPARATOR : VALUE_SEPARATOR);
  }

  shownName(row) {
    return isolated(this.cellsOf(row).flat(), OF_FACTS ? ARGUMENT_SEPARATOR : VALUE_SEPARATOR);
  }

  // These two follow knowitall/results/counts.py.
  reaches(row, threshold) {
    return this.index.probability[row] >= threshold || this.states[row].verdict === "accepted";
  }

  // A tally for each group, and under null one for all.
  count(rows, threshold = 0) {
    const { groups, group } = this.index;
    const [all, ...tallies] = [null, ...groups].map(() => ({ whole: 0, lone: 0, rejected: 0 }));
    rows.forEach((row) => {
      if (!this.reaches(row, threshold)) return;
      const tally = tallies[group[row]];
      if (this.states[row].verdict === "rejected") tally.rejected++;
      else if (this.lone?.[row]) tally.lone++;
      else tally.whole++;
    });
    for (const tally of tallies) for (const kind in all) all[kind] += tally[kind];
    return new Map([[null, all], ...groups.map((own, at) => [own, tallies[at]])]);
  }

  // `change` has a `verdict`, and may have `values` and `sample`.
  judge(row, change) {
    const { verdict, values, sample } = this.states[row];
    this.history.push({ row, before: { verdict, values, sample } });
    this.mark(row, { values: change.verdict ? values : null, sample, ...change });
  }

  // Gives the row, if there was anything to undo.
  undo() {
    const { row, before } = this.history.pop() ?? {};
    if (before) this.mark(row, before);
    return row;
  }

  mark(row, state) {
    const group = this.groupOf(row).name;
    const name = this.nameOf(row);
    const cells = OF_FACTS
      ? { predicate: group, name }
      : { class: group, record: name.slice(0, 200), url: this.index.also[row] };
    this.marks.set(this.index.id[row], { ...state, cells });
  }
}

const standingAlone = (count) => (count ? `, and ${counted(count, "value")} standing alone` : "");
