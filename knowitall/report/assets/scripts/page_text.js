// A page's text with its values marked, and the places that are chosen in it.
// Stored offsets count code points, and JavaScript's strings count UTF-16 units.

class PageText {
  // `own` has the record's values as [name, text, start, end]. A click on another record's goes to it.
  constructor(page, row, own, colourOf) {
    this.text = page.text;
    const points = /[\ud800-\udfff]/.test(page.text) ? Array.from(page.text) : null;
    const slice = (from, to) => (points ? points.slice(from, to).join("") : page.text.slice(from, to));
    const placed = own
      .filter((value) => value[2] !== null)
      .map(([name, , start, end]) => [start, end, row, name]);
    const others = page.marks.filter(
      ([start, end, owner]) => owner !== row && !placed.some(([from, to]) => start < to && from < end),
    );
    const parts = [];
    let at = 0;
    for (const [start, end, owner, name] of [...placed, ...others].sort((a, b) => a[0] - b[0])) {
      if (start < at) continue;
      const mark = withTip(
        element(owner === row ? `mark.own.c${colourOf(name)}` : "mark.other", slice(start, end)),
        name,
      );
      mark.dataset.row = owner;
      parts.push(slice(at, start), mark);
      at = end;
    }
    this.box = element("div.page-text", parts, slice(at));
  }

  unitsBefore(node, offset) {
    const range = new Range();
    range.selectNodeContents(this.box);
    const side = range.comparePoint(node, offset);
    if (side) return side < 0 ? 0 : this.text.length;
    range.setEnd(node, offset);
    return range.toString().length;
  }

  // Spans are [from, to] in UTF-16 units.
  selectedSpan() {
    const selection = getSelection();
    if (selection.isCollapsed || !this.box.contains(selection.anchorNode)) return null;
    const range = selection.getRangeAt(0);
    return [
      this.unitsBefore(range.startContainer, range.startOffset),
      this.unitsBefore(range.endContainer, range.endOffset),
    ];
  }

  // The value or word under a click, without the punctuation around it.
  clickedSpan({ target, clientX, clientY }) {
    if (target.matches("mark.other")) return [0, 1].map((offset) => this.unitsBefore(target, offset));
    const caret =
      document.caretPositionFromPoint?.(clientX, clientY) ?? document.caretRangeFromPoint(clientX, clientY);
    const at = this.unitsBefore(caret.offsetNode ?? caret.startContainer, caret.offset ?? caret.startOffset);
    const from = at - /\S*$/.exec(this.text.slice(Math.max(0, at - 200), at))[0].length;
    const [, opening, word] = /^([("“‘[]*)(\S*?)[)"”\].,;:!?]*(?:\s|$)/.exec(this.text.slice(from, at + 200));
    return word ? [from + opening.length, from + opening.length + word.length] : null;
  }

  // A span as [text, start, end], without the space around it.
  choice([from, to]) {
    const chosen = this.text.slice(from, to);
    const start = Array.from(this.text.slice(0, to - chosen.trimStart().length)).length;
    return [chosen.trim(), start, start + Array.from(chosen.trim()).length];
  }

  // Unlike a selection, this stays when the focus moves to the form.
  highlight(span) {
    CSS.highlights?.delete("chosen");
    if (!span || !CSS.highlights) return;
    const range = new Range();
    const nodes = document.createTreeWalker(this.box, NodeFilter.SHOW_TEXT);
    for (let at = 0, node; (node = nodes.nextNode()) && at < span[1]; at += node.length) {
      if (at <= span[0]) range.setStart(node, Math.min(node.length, span[0] - at));
      range.setEnd(node, Math.min(node.length, span[1] - at));
    }
    CSS.highlights.set("chosen", new Highlight(range));
  }

  scrollToOwn() {
    const mark = this.box.querySelector("mark.own");
    if (mark) this.box.scrollTop = mark.offsetTop - this.box.clientHeight / 3;
  }
}
