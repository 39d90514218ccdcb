// Matching what is typed to what is printed, whatever the case, accents and punctuation.

// Unicode does not take these letters apart into a plain one and an accent.
const PLAIN_LETTERS = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  þ: "th",
  ø: "o",
  đ: "d",
  ð: "d",
  ł: "l",
  ħ: "h",
  ŧ: "t",
  ı: "i",
  ς: "σ",
};
const UNPLAIN_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");

function fold(text) {
  if (/^[a-z ]*$/i.test(text)) return text.toLowerCase();
  return text
    .replace(/[´`ʹ-ʿ]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/(?!#)[\p{M}\p{P}\p{Cf}−]/gu, "")
    .replace(UNPLAIN_LETTER, (letter) => PLAIN_LETTERS[letter]);
}

// The digits of a phone or an amount are grouped in many ways.
const searchable = (text) => fold(text).replace(/(?<=\d) +(?=\d)/g, "");

// "Jean-Paul" also finds "Jean Paul".
function searchWords(query) {
  return fold(query.replace(/(?<=\p{L})[\p{Pd}/](?=\p{L})/gu, " "))
    .split(/\s+/)
    .filter(Boolean);
}
