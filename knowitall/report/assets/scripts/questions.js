// One class's or relation's questions. The most telling rows take turns with a random sample.
//
// Only the sample gives the estimate, and only as far as the queue has gone through it. Its later rows may
// have verdicts from the list, but people choose what they judge there, so those would bias it.

class Questions {
  constructor(rows, group) {
    Object.assign(this, { rows, group, sample: group.sample });
    const { telling, sample } = group;
    this.steps = [];
    for (let turn = 0; turn < Math.max(telling.length, sample.rows.length); turn++) {
      const drawn = Math.min(turn, sample.rows.length);
      if (turn < telling.length) this.steps.push({ row: telling[turn], drawn, isRandom: false, of: this });
      if (turn < sample.rows.length)
        this.steps.push({ row: sample.rows[turn], drawn: turn + 1, isRandom: true, of: this });
    }
    this.asked = [...new Set(this.steps.map(({ row }) => row))];
  }

  isOpen(row) {
    return !this.rows.states[row].verdict;
  }

  // What a verdict records of the sample, for this page and for `review --load`.
  stamp(step) {
    const isLast = !this.sample.rows.some((row) => row !== step.row && this.isOpen(row));
    const drawn = isLast ? this.sample.rows.length : step.drawn;
    return drawn ? `${this.sample.name}:${drawn}` : undefined;
  }

  reached() {
    const { name, rows, stored } = this.sample;
    if (!rows.some((row) => this.isOpen(row))) return rows.length;
    const stamps = [...this.rows.marks.given.values()]
      .map(({ sample }) => sample)
      .filter((stamp) => stamp?.startsWith(`${name}:`));
    return Math.max(stored, ...stamps.map((stamp) => Number(stamp.slice(name.length + 1))));
  }

  precision() {
    const { rows } = this;
    const drawn = this.sample.rows.slice(0, this.reached());
    const judged = drawn.filter((row) => !this.isOpen(row));
    const bandOf = (row) => this.sample.bands.find(({ low }) => rows.index.probability[row] >= low);
    const answersIn = (band) =>
      judged.filter((row) => bandOf(row) === band).map((row) => rows.outcomeOf(row) === "accepted");
    return {
      estimates: estimate(this.sample.bands.map((band) => ({ ...band, answers: answersIn(band) }))),
      waiting: drawn.length - judged.length,
    };
  }
}
