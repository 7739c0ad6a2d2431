// What is left to check, the least sure first.

let queue = [];
const skipped = new Set();

const nextButton = button("Next to check", nextToCheck, { className: "main" });
const progress = element("span", { id: "progress", className: "quiet" });

const isConfirmed = ({ mentions }) => mentions.some(({ confirmed }) => confirmed);
const spokesman = ({ mentions }) => mentions.find(({ kind }) => kind === "name") ?? mentions[0];
const keyOf = (chain) => JSON.stringify(placeOf(spokesman(chain)));

/** Links, names and near misses. */
function isWorthALook(chain) {
  const { doc, index } = spokesman(chain);
  if ((doc.dates ??= new Set(doc.record.dates)).has(index)) return false;
  return chain.mentions.some(({ entity, kind }) => entity || kind === "name") || chain.link.candidates?.[0]?.score >= 0.1;
}

function fillQueue() {
  const chains = viewer.docs.flatMap(({ chains }) => chains);
  const done = chains.filter(isConfirmed).length;
  queue = chains
    .filter((chain) => !isConfirmed(chain) && isWorthALook(chain))
    .sort((a, b) => (a.link.score ?? 0) - (b.link.score ?? 0));
  progress.textContent = `${done.toLocaleString("en")} of ${(done + queue.length).toLocaleString("en")} checked`;
}

/** A chain that is left without an answer comes back only when all the others have had their turn. */
function nextToCheck() {
  if (!queue.length) return say("Every link and name has been checked.");
  if (queue.includes(viewer.chosen?.group)) skipped.add(keyOf(viewer.chosen.group));
  const next = queue.find((chain) => !skipped.has(keyOf(chain)));
  if (!next) {
    skipped.clear();
    say("Only what you skipped is left.");
  }
  viewer.choose(spokesman(next ?? queue[0]));
  byId("confirm").focus({ preventScroll: true });
}

function queueList() {
  const draw = (chain) => {
    const label = [labelOf(chain), aside(` → ${nameOf(chain.mentions[0])}`)];
    const id = `chain-${chain.mentions[0].doc.number}-${chain.id}`;
    const choose = () => viewer.choose(spokesman(chain));
    return item(label, percent(chain.link.score), choose, chain === viewer.chosen?.group, id);
  };
  return section("Least sure first", queue.length, longList(queue, draw, 50, 8, "queue"));
}
