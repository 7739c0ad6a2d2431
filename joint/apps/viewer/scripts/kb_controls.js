// Searching the KB, and adding to it.

const SEARCH_DELAY = 200;

function kbSearch(mention) {
  const results = element("div", { ariaLive: "polite" });
  const query = element("input", {
    type: "search",
    className: "grow",
    ariaLabel: "Search the KB",
    value: labelOf(mention.group),
  });
  const wait = () => fill(results, [quiet("Searching…")]); // the old results must not be chosen meanwhile
  const fail = (error) => {
    fill(results, []);
    say(error.message, true);
  };
  async function search() {
    const asked = query.value.trim();
    wait();
    const found = asked ? await ask(addressOf("entities", { query: asked })).catch(fail) : [];
    if (!found || asked !== query.value.trim()) return;
    const draw = (link) => [
      element("div", { className: "grow" }, link.name, quiet(`${link.entity} ${link.description.slice(0, 140)}`)),
      linkButton(mention, link),
    ];
    fill(results, [longList(found, draw, found.length)]);
  }
  let timer;
  query.oninput = () => {
    wait();
    clearTimeout(timer);
    timer = setTimeout(search, SEARCH_DELAY);
  };
  const form = element(
    "form",
    { className: "row", onsubmit: withoutReload(search) },
    query,
    element("button", {}, "Search"),
  );
  return [heading("Search the KB"), form, results];
}

function entityForm(mention) {
  const fields = { name: labelOf(mention.group).replace(/^the /, ""), description: "", id: "" };
  const titles = { name: "Name", description: "Description", id: "Id (if empty, one is made)" };
  const draw = (field) => {
    const input = element("input", {
      value: fields[field],
      required: field === "name",
      oninput: () => {
        fields[field] = input.value;
        if (field === "name") namesake.hidden = true;
      },
    });
    return element("label", { className: "field" }, titles[field], input);
  };
  const namesake = button("Create another of that name", () => create(true), { hidden: true });
  const create = (isNamesake = false) =>
    correct("create", `${quoted(mention)} is a new entity`, [[mention]], {
      new: { ...fields, is_namesake: isNamesake },
      onQuestion: () => (namesake.hidden = false),
    });
  const form = element(
    "form",
    { onsubmit: withoutReload(create) },
    Object.keys(fields).map(draw),
    row(element("button", {}, "Create and link"), namesake),
  );
  return element("details", {}, element("summary", {}, "Create an entity"), form);
}

function withoutReload(action) {
  return (event) => {
    event.preventDefault();
    action();
  };
}
