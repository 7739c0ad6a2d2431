// Finding words in the texts, whatever their case, accents and apostrophes.

const MOST_HITS = 1000;

/** Each character keeps its length, so that a place in the result is the same place in the text. */
function searchable(text) {
  return text.replace(/[^\0-@[-\x7f]/gu, (character) => {
    const plain = folded(character);
    return plain.length === character.length ? plain : character;
  });
}

function hitsOf(query) {
  const letters = Array.from(searchable(query).replace(/\p{M}/gu, "").replace(/\s+/g, " "));
  const escaped = letters.map((letter) => (letter === " " ? "\\s+" : letter.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&")));
  const pattern = new RegExp(escaped.map((letter) => `${letter}\\p{M}*`).join(""), "giu");
  const hits = [];
  for (const doc of letters.length ? viewer.docs : []) {
    let [index, start] = [0, 0];
    for (const match of (doc.searchable ??= searchable(doc.record.text)).matchAll(pattern)) {
      [index, start] = [match.index, start + codePoints(doc.record.text.slice(index, match.index))];
      if (hits.push({ doc, start, end: start + codePoints(match[0]) }) === MOST_HITS) return hits;
    }
  }
  return hits;
}

function hitList(query) {
  const hits = hitsOf(query);
  const draw = (hit) => {
    const place = viewer.docs.length > 1 && element("span", { className: "quiet place" }, shortTitle(hit.doc));
    return item([inContext(hit), place], "", () => viewer.showHit(hit), false, `hit-${hit.doc.number}-${hit.start}`);
  };
  const title = hits.length < MOST_HITS ? "In the text" : "In the text, the first";
  return section(title, hits.length, longList(hits, draw, 50, 15, `hits ${query}`));
}

function clearSearch() {
  byId("search").value = "";
  if (viewer.doc) keepingFocus(drawLists);
}

byId("search").oninput = () => drawLists();
byId("search").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  byId("lists").querySelector(".item")?.focus();
};
