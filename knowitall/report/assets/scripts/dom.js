// Building elements. Text from pages only ever becomes text nodes.

const NOUN = document.body.dataset.noun;
const OF_FACTS = NOUN === "fact";
const SURE = Number(document.body.dataset.sure);
const NARROW = matchMedia("(max-width: 800px)");
const DIRECTION_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en-US");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

// An invisible character stands in for each control that would reorder its neighbours, so offsets still hold.
const harmless = (text) => text.replace(DIRECTION_CONTROLS, "\u2060");

function element(tagAndClasses, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ");
  fill(made, ...children);
  return made;
}

// Children may be nested in lists, and false ones are left out.
function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child) parent.append(typeof child === "string" ? harmless(child) : child);
  }
}

function button(classes, label, onclick, properties = {}) {
  return Object.assign(element(`button${classes}`, label), { type: "button", onclick }, properties);
}

// Texts that keep their order, in whichever direction each is written.
function isolated(texts, separator = "") {
  return [texts].flat().map((text, at) => [at > 0 && separator, element("bdi", text)]);
}

function withTip(made, text) {
  made.title = harmless(text);
  return made;
}

// A local file by its folder and name, since the paths of a corpus begin alike.
function shortName(url) {
  if (!/^(file:\/\/)?\//.test(url)) return url;
  const ending = url.split("/").slice(-2).join("/");
  try {
    return decodeURIComponent(ending);
  } catch {
    return ending;
  }
}

function link(url) {
  if (!/^https?:\/\//i.test(url)) return withTip(element("bdi", shortName(url)), url);
  return Object.assign(element("a", isolated(url)), {
    href: url,
    target: "_blank",
    rel: "noopener noreferrer",
  });
}

// As shown_probability in knowitall/results/counts.py: never rounded up to a threshold that it does not reach.
function shownProbability(probability) {
  const text = probability.toFixed(3);
  return text.endsWith("0") && Number(text) > probability ? (text - 0.001).toFixed(3) : text;
}

function meter(probability) {
  const bar = element("i");
  bar.style.width = `${probability * 100}%`;
  const level = probability >= SURE ? "sure" : probability >= 0.5 ? "likely" : "doubtful";
  return element(`span.meter.${level}`, element("span", bar), shownProbability(probability));
}
