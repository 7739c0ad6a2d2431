// The lists of documents and entities.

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

const shortTitle = (doc) => doc.title.slice(viewer.folder.length);

function documentList(docs) {
  const draw = (doc) => item(shortTitle(doc), "", () => viewer.open(doc), doc === viewer.doc, `document-${doc.number}`);
  const first = Math.max(15, docs.indexOf(viewer.doc) + 2);
  return section("Documents", docs.length, longList(docs, draw, 200, first, "documents"));
}

function commonFolder(paths) {
  let folder = paths[0].slice(0, paths[0].lastIndexOf("/") + 1);
  while (!paths.every((path) => path.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, "");
  return folder;
}

function scopeChooser() {
  const options = [new Option("In all documents", "all"), new Option("In this document", "this")];
  const chooser = element("select", { id: "scope", ariaLabel: "Where to count entities and connections" }, options);
  chooser.value = viewer.scope;
  chooser.onchange = () => {
    viewer.scope = chooser.value;
    viewer.choose(viewer.chosen);
  };
  return chooser;
}

function entityList(matches) {
  const inScope = viewer.scope === "all" ? viewer.entities : Map.groupBy(viewer.doc.mentions.filter(identityOf), identityOf);
  const isFound = ([id, mentions]) =>
    matches(id) || matches(identityName(mentions[0])) || mentions.some(({ text }) => matches(text));
  const entities = [...inScope].filter(isFound).sort((a, b) => b[1].length - a[1].length);
  const draw = ([id, mentions]) => {
    const isNew = mentions.every(({ entity, identity }) => !entity && !identity.in_kb);
    const label = [identityName(mentions[0]), isNew && [" ", element("span", { className: "quiet tag" }, "not in the KB")]];
    const isChosen = Boolean(viewer.chosen) && id === identityOf(viewer.chosen);
    return item(label, mentions.length.toLocaleString("en"), () => goTo(id), isChosen, `entity-${id}`);
  };
  const list = longList(entities, draw, 200, 30, "entities");
  return section("Entities", entities.length, [viewer.docs.length > 1 && scopeChooser(), list]);
}

function drawLists() {
  const query = byId("search").value.trim();
  const wanted = folded(query);
  const matches = (text) => !query || folded(text).includes(wanted);
  const docs = viewer.docs.filter(({ title }) => matches(title));
  const { scrollTop } = byId("lists");
  fill(byId("lists"), [
    !query && viewer.extraList(),
    viewer.docs.length > 1 && docs.length > 0 && documentList(docs),
    entityList(matches),
    query && hitList(query),
  ]);
  byId("lists").scrollTop = scrollTop;
}
