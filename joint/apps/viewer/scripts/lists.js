// The lists of documents and entities, and what a search finds.

const MOST_HITS = 1000;
const isWide = matchMedia("(min-width: 72.01rem)");
const opened = new Map();

function item(label, count, onclick, isCurrent, id = "") {
  const content = [element("span", {}, label), element("span", { className: "count" }, count)];
  return button(content, onclick, { className: "item", ariaCurrent: isCurrent ? "true" : null, ...(id && { id }) });
}

function section(title, count, list) {
  const open = opened.get(title) ?? (isWide.matches || Boolean(byId("search").value));
  const label = element(
    "summary",
    { onclick: () => opened.set(title, !details.open) },
    `${title} (${count.toLocaleString("en")})`,
  );
  const details = element("details", { open }, label, list);
  return details;
}

function documentList(docs) {
  const folder = commonFolder(viewer.docs.map(({ title }) => title));
  const draw = (doc) =>
    item(doc.title.slice(folder.length), "", () => viewer.open(doc), doc === viewer.doc, `document-${doc.number}`);
  return section("Documents", docs.length, longList(docs, draw, 200, Math.max(15, docs.indexOf(viewer.doc) + 2)));
}

function commonFolder(paths) {
  let folder = paths[0].slice(0, paths[0].lastIndexOf("/") + 1);
  while (!paths.every((path) => path.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, "");
  return folder;
}

function entityList(matches) {
  const isFound = ([id, mentions]) =>
    matches(id) || matches(nameOf(mentions[0])) || mentions.some(({ text }) => matches(text));
  const entities = [...viewer.entities].filter(isFound).sort((a, b) => b[1].length - a[1].length);
  const draw = ([id, mentions]) => {
    const go = () => viewer.choose(mentions.find(({ doc }) => doc === viewer.doc) ?? mentions[0]);
    return item(
      nameOf(mentions[0]),
      mentions.length.toLocaleString("en"),
      go,
      id === viewer.chosen?.entity,
      `entity-${id}`,
    );
  };
  return section("Entities", entities.length, longList(entities, draw, 200, 30));
}

function hitsOf(query) {
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+"), "giu");
  const hits = [];
  for (const doc of viewer.docs) {
    let [index, start] = [0, 0];
    for (const match of doc.record.text.matchAll(pattern)) {
      [index, start] = [match.index, start + codePoints(doc.record.text.slice(index, match.index))];
      if (hits.push({ doc, start, end: start + codePoints(match[0]) }) === MOST_HITS) return hits;
    }
  }
  return hits;
}

function hitList(query) {
  const hits = hitsOf(query);
  const draw = (hit) => item(inContext(hit), "", () => viewer.showHit(hit));
  return section(
    hits.length < MOST_HITS ? "In the text" : "In the text, the first",
    hits.length,
    longList(hits, draw, 50, 15),
  );
}

function drawLists() {
  const query = byId("search").value.trim();
  const wanted = folded(query);
  const matches = (text) => !query || folded(text).includes(wanted);
  const docs = viewer.docs.filter(({ title }) => matches(title));
  fill(byId("lists"), [
    !query && viewer.extraList(),
    viewer.docs.length > 1 && docs.length > 0 && documentList(docs),
    entityList(matches),
    query && hitList(query),
  ]);
}
