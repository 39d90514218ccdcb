// The verdicts given in this browser. Each is stored at once under a key of its own, so two tabs lose nothing.
//
// A state is a `verdict` (accepted, rejected or null) and, for a corrected record, its `values`.
// A mark is a state with:
//   cells     what names its fact or record in the saved file, also from a report that lacks that row
//   sample    how far the queue's random sample had come, if the queue asked for it
//   revision  that of the run's verdicts in the report in which it was given
//   known     the states that the run may have had without anybody else judging it
//   saved     the state that was last written to a file

const STORAGE_FORMAT = 1;
const NO_VERDICT = { verdict: null, values: null };

function signature({ verdict, values }) {
  const texts = verdict === "accepted" && values?.map(([name, text]) => `${name}=${text}`);
  return texts ? JSON.stringify([...new Set(texts)].sort()) : String(verdict);
}

class Marks extends EventTarget {
  given = new Map();
  isStored = true;

  constructor(run) {
    super();
    this.run = run;
    this.prefix = `knowitall ${STORAGE_FORMAT} ${run.key} `;
    this.readAll();
    addEventListener("storage", ({ key }) => {
      if (!key?.startsWith(this.prefix)) return;
      this.read(key);
      this.announce();
    });
  }

  inRun(id) {
    return this.run.verdicts[id] ?? NO_VERDICT;
  }

  stateOf(id) {
    return this.given.get(id) ?? this.inRun(id);
  }

  set(id, mark) {
    const inRun = signature(this.inRun(id));
    const { known = [], saved } = this.given.get(id) ?? {};
    const changesNothing = signature(mark) === inRun && saved === undefined;
    const history = { revision: this.run.revision, known: [...new Set([...known, inRun])], saved };
    this.keep(id, changesNothing ? null : { ...mark, ...history });
    this.announce();
  }

  noteSaved(fileName) {
    for (const [id, mark] of this.given) {
      const saved = signature(mark);
      if (saved !== mark.saved)
        this.keep(id, { ...mark, saved, known: [...new Set([...mark.known, saved])] });
    }
    this.fileName = fileName;
    this.store("file", fileName);
    this.announce();
  }

  forgetAll() {
    for (const id of [...this.given.keys()]) this.keep(id, null);
    this.announce();
  }

  tally() {
    const marks = [...this.given];
    return {
      notInRun: marks.filter(([id, mark]) => signature(mark) !== signature(this.inRun(id))).length,
      unsaved: marks.filter(([, mark]) => signature(mark) !== mark.saved).length,
    };
  }

  readAll() {
    try {
      for (const key of Object.keys(localStorage)) if (key.startsWith(this.prefix)) this.read(key);
    } catch {
      this.isStored = false;
    }
    this.announce();
  }

  read(key) {
    const id = key.slice(this.prefix.length);
    const stored = JSON.parse(localStorage.getItem(key));
    if (id === "file") this.fileName = stored;
    else if (!stored || this.isOverruled(id, stored)) this.given.delete(id);
    else if (this.isTakenUp(id, stored))
      this.keep(id, { ...stored, revision: this.run.revision, known: [signature(stored)] });
    else this.given.set(id, stored);
  }

  isTakenUp(id, mark) {
    return this.run.revision > mark.revision && signature(this.inRun(id)) === signature(mark);
  }

  // The run was given another verdict since, as at the terminal.
  isOverruled(id, mark) {
    return (
      this.run.revision > mark.revision &&
      ![...mark.known, signature(mark)].includes(signature(this.inRun(id)))
    );
  }

  keep(id, mark) {
    if (mark) this.given.set(id, mark);
    else this.given.delete(id);
    this.store(id, mark);
  }

  store(name, value) {
    try {
      if (value) localStorage.setItem(this.prefix + name, JSON.stringify(value));
      else localStorage.removeItem(this.prefix + name);
    } catch {
      this.isStored = false;
    }
  }

  announce() {
    this.dispatchEvent(new Event("change"));
  }
}
