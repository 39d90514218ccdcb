// The form in which a record's value is corrected, with text that is chosen in the page or typed.

const MAX_VALUE_CHARACTERS = 20_000;

class Corrector {
  // Set while one attribute is being corrected: its `name`, and the `replaced` values.
  target = null;

  constructor(onToggle) {
    this.onToggle = onToggle;
    this.hint = element("label");
    this.input = Object.assign(element("input"), {
      dir: "auto",
      autocomplete: "off",
      ariaLabel: "The right text",
    });
    this.uses = element("span.uses");
    this.form = element(
      "form.corrector",
      this.hint,
      this.input,
      this.uses,
      button("", "Cancel", () => this.close()),
    );
    this.form.hidden = true;
    this.form.onsubmit = (event) => {
      event.preventDefault();
      if (this.target) this.use(this.target.name);
    };
    this.input.oninput = () => this.choose(null, this.input.value);
    // The form waits for the mouse, since it would open under it and spoil the selection.
    document.addEventListener(
      "mousedown",
      ({ target }) => (this.isDragging = this.record?.page?.box.contains(target)),
    );
    document.addEventListener("mouseup", () => {
      if (this.isDragging) this.takeSelection();
      this.isDragging = false;
    });
    document.addEventListener("selectionchange", () => this.isDragging || this.takeSelection());
  }

  takeSelection() {
    const span = this.record?.page?.selectedSpan();
    if (span) this.choose(span);
  }

  // `record` has its `page`, its class's `attributes`, its `values`, and `save` for new ones.
  attach(record) {
    this.close();
    this.record = record;
  }

  begin(name, replaced = []) {
    if (!this.record) return;
    const selected = this.span;
    this.target = { name, replaced };
    this.choose(selected);
    if (this.record.page) this.record.page.box.scrollIntoView({ block: "nearest" });
    // On a phone, the keyboard would cover the page.
    if (!NARROW.matches || !this.record.page) this.input.focus({ preventScroll: true });
  }

  // A first click takes a word, and a second one all that lies between the two.
  click(event) {
    const span = getSelection().isCollapsed && this.record.page.clickedSpan(event);
    if (!span) return;
    const first = this.firstClicked;
    this.choose(first ? [Math.min(first[0], span[0]), Math.max(first[1], span[1])] : span);
    this.firstClicked = first ? null : span;
  }

  choose(span, typed = "") {
    const { page, attributes } = this.record;
    Object.assign(this, {
      span,
      firstClicked: null,
      chosen: span ? page.choice(span) : [typed.trim(), null, null],
    });
    const [text] = this.chosen;
    if (!typed) this.input.value = text.replace(/\s+/g, " ");
    page?.highlight(span);
    const isTooLong = text.length > MAX_VALUE_CHARACTERS;
    const request = this.target
      ? `Click the first and last word of the right ${this.target.name}, select it, or type it.`
      : "This text is the record's";
    fill(this.hint, isTooLong ? `A value has at most ${number(MAX_VALUE_CHARACTERS)} characters.` : request);
    const names = this.target ? [this.target.name] : attributes.map(({ name }) => name);
    const label = (name) => (this.target ? `Use as ${name}` : name);
    fill(
      this.uses,
      names.map((name) =>
        button(".primary", label(name), () => this.use(name), { disabled: !text || isTooLong }),
      ),
    );
    this.form.hidden = false;
    this.onToggle();
  }

  use(name) {
    const { attributes, values, save } = this.record;
    const [text] = this.chosen;
    if (!text || text.length > MAX_VALUE_CHARACTERS) return;
    const { many } = attributes.find((attribute) => attribute.name === name);
    const stays = (value) =>
      value[0] !== name || (many && value[1] !== text && !this.target?.replaced.includes(value));
    const right = [...values.filter(stays), [name, ...this.chosen]];
    this.close();
    save(right);
  }

  close() {
    if (this.form.hidden) return;
    this.record.page?.highlight(null);
    getSelection().removeAllRanges();
    Object.assign(this, { target: null, span: null });
    this.form.hidden = true;
    this.onToggle();
  }
}
