// The bar that says where the verdicts stand, and saves them.

class SaveBar {
  constructor(rows, undo) {
    this.rows = rows;
    const marks = (this.marks = rows.marks);
    byId("save").onclick = () => {
      // Another tab may have given a verdict a moment ago.
      if (marks.isStored) marks.readAll();
      marks.noteSaved(downloadSheet(marks));
    };
    byId("undo").onclick = undo;
    byId("copy").onclick = () => {
      getSelection().selectAllChildren(byId("command"));
      navigator.clipboard?.writeText(this.command()).catch(() => {});
    };
    byId("forget").onclick = () => {
      if (
        !confirm(
          `Remove ${counted(marks.given.size, "verdict")} from this browser? The run keeps those that were loaded.`,
        )
      )
        return;
      rows.history.length = 0;
      marks.forgetAll();
    };
    addEventListener(
      "beforeunload",
      (event) => !marks.isStored && marks.tally().unsaved && event.preventDefault(),
    );
    rows.addEventListener("change", () => this.draw());
    this.draw();
  }

  command() {
    return `${this.marks.run.command} ${this.marks.fileName}`;
  }

  draw() {
    const { marks, rows } = this;
    const { notInRun, unsaved } = marks.tally();
    const last = rows.history.at(-1)?.row;
    const standing = unsaved ? `${number(unsaved)} not saved` : notInRun ? "saved" : "all in the run";
    const risk = !marks.isStored && unsaved > 0;
    byId("unsaved").hidden = !marks.given.size && last === undefined;
    byId("unsaved").classList.toggle("warning", risk);
    fill(
      byId("standing"),
      `${counted(marks.given.size, "verdict")}, ${standing}.`,
      risk && " This browser does not keep them: save before you leave.",
    );
    fill(
      byId("last"),
      last !== undefined && [`Last ${rows.outcomeOf(last) ?? "cleared"}: `, rows.shownName(last)],
    );
    byId("undo").disabled = last === undefined;
    byId("save").disabled = !marks.given.size;
    byId("loading").hidden = unsaved > 0 || !marks.fileName || !(notInRun || last !== undefined);
    fill(byId("command"), this.command());
    for (const remark of document.querySelectorAll(".without-marks")) remark.hidden = !notInRun;
  }
}
