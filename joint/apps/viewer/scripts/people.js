// Everyone and everything that is named, in the KB or not, and who is connected with whom.

const RELATIONS = {
  writes_to: ["writes to", "gets mail from"],
  mentions: ["mentions", "is mentioned by"],
  appears_with: ["appears with", "appears with"],
};

/** The id by which a mention is listed: its entity's, or else the one that it has across the documents. */
const identityOf = (mention) => mention.entity ?? mention.identity?.id;
const identityName = (mention) => (mention.entity ? nameOf(mention) : mention.identity.name);
const isPerson = (mentions) => 2 * mentions.filter(({ type }) => /^pers/.test(type)).length > mentions.length;

/** For each person that it is connected with in those documents: how often, and in which ways. */
function connectionsOf(id, docs) {
  const others = new Map();
  for (const [source, target, relation, count] of docs.flatMap(({ connections }) => connections)) {
    const other = source === id ? target : source;
    if ((source !== id && target !== id) || !isPerson(viewer.entities.get(other) ?? [])) continue;
    const known = others.get(other) ?? others.set(other, { id: other, count: 0, ways: new Set() }).get(other);
    known.count += count;
    known.ways.add(RELATIONS[relation][source === id ? 0 : 1]);
  }
  return [...others.values()].sort((a, b) => b.count - a.count);
}

/** Choose its first mention in the open document, or else in any. */
function goTo(id) {
  const mentions = viewer.entities.get(id);
  viewer.choose(mentions.find(({ doc }) => doc === viewer.doc) ?? mentions[0]);
}

function connectionList(mention) {
  const connections = identityOf(mention) ? connectionsOf(identityOf(mention), viewer.docsInScope()) : [];
  const draw = ({ id, count, ways }) => {
    const label = [identityName(viewer.entities.get(id)[0]), aside(` ${[...ways].join(", ")}`)];
    return item(label, count.toLocaleString("en"), () => goTo(id), false, `connection-${id}`);
  };
  return connections.length > 0 && [heading("Connected with"), longList(connections, draw, 50, 6)];
}
