// The scrolling table, and its selection. Only the rows in view are elements.

const SPARE_ROWS = 5;
const COLUMN_GAP = 12;

class List {
  visible = [];
  columns = [];
  selected = -1;

  constructor(rows, { onSelect, onOpen, onSort }) {
    Object.assign(this, { rows, onSelect, onOpen, onSort, box: byId("list") });
    this.box.onscroll = () => this.draw();
    new ResizeObserver(() => {
      if (this.wasInView) this.reveal();
      this.draw();
    }).observe(this.box);
  }

  get rowHeight() {
    return NARROW.matches ? 40 : 34;
  }

  // The headings stay at the top, over the rows.
  get room() {
    return this.box.clientHeight - byId("columns").offsetHeight;
  }

  get rowsAPage() {
    return Math.max(1, Math.floor(this.room / this.rowHeight));
  }

  setColumns(columns, sort) {
    this.columns = columns;
    const tracks = columns.map(({ width, share }) =>
      share ? `minmax(${width}px, ${share}fr)` : `${width}px`,
    );
    const { style } = this.box;
    style.setProperty("--tracks", tracks.join(" "));
    style.setProperty("--gap", `${COLUMN_GAP}px`);
    style.setProperty(
      "--least",
      `${columns.reduce((sum, { width }) => sum + width + COLUMN_GAP, -COLUMN_GAP)}px`,
    );
    style.setProperty("--row-height", `${this.rowHeight}px`);
    const hadFocus = byId("columns").contains(document.activeElement);
    const headings = columns.map(({ id, title, className }) => {
      const heading = withTip(
        button(className ? `.${className}` : "", isolated(title), () => this.onSort(id)),
        `Sort by ${title}`,
      );
      Object.assign(heading.dataset, { sort: id, direction: id === sort.id ? sort.direction : "" });
      return heading;
    });
    fill(byId("columns"), headings);
    if (hadFocus) headings[columns.findIndex(({ id }) => id === sort.id)].focus();
  }

  show(visible) {
    this.visible = visible;
    byId("rows").style.height = `${visible.length * this.rowHeight}px`;
    this.select(visible.includes(this.selected) ? this.selected : (visible[0] ?? -1));
  }

  select(row) {
    this.selected = row;
    this.reveal();
    this.draw();
    this.onSelect(row);
  }

  move(steps) {
    const position = this.visible.indexOf(this.selected) + steps;
    if (this.visible.length)
      this.select(this.visible[Math.max(0, Math.min(this.visible.length - 1, position))]);
  }

  // False once the selected row has been scrolled away. One that the filters hide is seen only in its pane.
  isInView() {
    const position = this.visible.indexOf(this.selected);
    const middle = (position + 0.5) * this.rowHeight - this.box.scrollTop;
    return position < 0 || (middle >= 0 && middle <= this.room);
  }

  reveal() {
    const top = this.visible.indexOf(this.selected) * this.rowHeight;
    if (top >= 0)
      this.box.scrollTop = Math.min(top, Math.max(this.box.scrollTop, top + this.rowHeight - this.room));
  }

  draw() {
    if (!this.box.clientHeight) return;
    const first = Math.max(0, Math.floor(this.box.scrollTop / this.rowHeight) - SPARE_ROWS);
    const lines = this.visible
      .slice(first, first + this.rowsAPage + 2 * SPARE_ROWS)
      .map((row, offset) => this.line(row, first + offset));
    fill(byId("rows"), this.visible.length ? lines : element("p.empty", "Nothing to show."));
    byId("rows").setAttribute("aria-activedescendant", `row-${this.selected}`);
    this.wasInView = this.isInView();
  }

  line(row, position) {
    const alone = this.rows.lone?.[row] && element("span.tag", "alone");
    const cells = this.columns.map(({ cell, className }, at) =>
      at === 0
        ? element("span.name", alone, cell(row))
        : element(className ? `span.${className}` : "span", cell(row)),
    );
    const line = withTip(element("div.row", cells), this.rows.nameOf(row).slice(0, 300));
    Object.assign(line, { id: `row-${row}`, role: "option", ariaSelected: String(row === this.selected) });
    Object.assign(line, { ariaPosInSet: position + 1, ariaSetSize: this.visible.length });
    if (this.rows.outcomeOf(row)) line.classList.add(this.rows.outcomeOf(row));
    line.style.top = `${position * this.rowHeight}px`;
    line.onclick = () => {
      this.select(row);
      this.onOpen();
    };
    return line;
  }
}
