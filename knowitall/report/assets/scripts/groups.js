// The buttons that choose one class or relation, or all of them.

class GroupButtons {
  constructor(box, index, onChoose) {
    const present = new Set(index.group);
    this.groups = index.groups.filter((_, at) => present.has(at));
    this.chosen = this.groups.length === 1 ? this.groups[0] : null;
    this.buttons = new Map(
      [null, ...this.groups].map((group) => {
        const choose = () => {
          this.chosen = group;
          onChoose();
        };
        return [group, button("", [isolated(group?.name ?? "All"), element("small")], choose)];
      }),
    );
    fill(box, [...this.buttons.values()]);
    box.hidden = this.groups.length < 2;
  }

  // `figureOf` takes a group, or null for all.
  draw(figureOf) {
    for (const [group, own] of this.buttons) {
      own.lastChild.textContent = figureOf(group);
      own.ariaPressed = String(group === this.chosen);
    }
  }
}
