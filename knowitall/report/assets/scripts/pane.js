// The pane that explains one fact or record, and takes the verdict on it.

class Pane {
  row = -1;
  turn = 0;

  // `host` has `judge`, the buttons of its own `moves`, and may have `select` and `onAnswer`.
  constructor(box, rows, host) {
    Object.assign(this, { box, rows, host, body: element("div.body") });
    this.corrector = OF_FACTS ? null : new Corrector(() => this.drawButtons());
    const answering = (verdict) => (event) => {
      // The second half of a double click would judge the next question.
      if (!(event.detail > 1 && event.pointerType === "mouse") && this.answer(verdict)) host.onAnswer?.();
    };
    this.accept = button(".accepted", "✓ Accept", answering("accepted"));
    this.reject = button(".rejected", "✗ Reject", answering("rejected"));
    this.clear = button(".clear", "Clear", () => this.answer(null));
    this.actions = element("div.actions", this.accept, this.reject, this.clear, host.moves);
    fill(box, this.body, this.corrector?.form, this.actions);
    rows.addEventListener("change", () => {
      this.drawButtons();
      if (!OF_FACTS && this.row >= 0 && this.drawnState !== this.stateKey()) this.draw();
    });
  }

  stateKey() {
    return `${this.row} ${JSON.stringify(this.rows.states[this.row].values)} ${this.rows.lone[this.row]}`;
  }

  // Gives whether the verdict was taken. None is while a correction is half made.
  answer(verdict) {
    if (this.row < 0 || this.corrector?.target) return false;
    this.host.judge(this.row, { verdict });
    return true;
  }

  show(row) {
    if (row === this.row && this.turn) return;
    this.row = row;
    this.corrector?.attach(null);
    this.drawButtons();
    this.draw();
  }

  drawButtons() {
    const outcome = this.row < 0 ? null : this.rows.outcomeOf(this.row);
    this.actions.hidden = this.row < 0 || Boolean(this.corrector?.target);
    this.accept.textContent = outcome === "corrected" ? "✓ Corrected" : "✓ Accept";
    this.accept.ariaPressed = String(outcome === "accepted" || outcome === "corrected");
    this.reject.ariaPressed = String(outcome === "rejected");
    this.clear.disabled = !outcome;
  }

  async draw() {
    const { rows, row, body } = this;
    const turn = ++this.turn;
    if (!OF_FACTS && row >= 0) this.drawnState = this.stateKey();
    const { parts, record } =
      row < 0
        ? {}
        : OF_FACTS
          ? { parts: await factPane(rows, row) }
          : await recordPane(rows, row, this.host, this.corrector);
    if (turn !== this.turn) return;
    const isSameRow = this.drawnRow === row;
    const [bodyTop, pageTop] = [body.scrollTop, body.querySelector(".page-text")?.scrollTop];
    fill(body, parts);
    this.drawnRow = row;
    this.corrector?.attach(record);
    body.scrollTop = isSameRow ? bodyTop : 0;
    if (record?.page && isSameRow) record.page.box.scrollTop = pageTop;
    else record?.page?.scrollToOwn();
  }

  // A pane that was drawn while hidden could not scroll.
  shown() {
    this.corrector?.record?.page?.scrollToOwn();
  }
}
