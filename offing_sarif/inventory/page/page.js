// The list of versions. Scanned text reaches the document only as text nodes.

const { statuses, kinds, sources, products, versions, texts, rows } = JSON.parse(
  document.getElementById("data").textContent,
);
const form = document.getElementById("filters");
const CONTROLS = ["search", "status", "kind", "repository"];
const FILTERS = [...CONTROLS, "product", "line"];
const SEARCHED = [rows.root, rows.environment, rows.address, rows.path, rows.use_path];
const WORST_FIRST = Object.keys(statuses);
const NEEDS_ACTION = WORST_FIRST.slice(0, WORST_FIRST.indexOf("supported"));
const FORMS = { constraint: "constraint", pin: "pinned", lock: "locked", plan: "in a plan" };
const PAGE = { products: 20, versions: 50, uses: 100 };
const CHIPS = 4;
// A filtered result this small is shown unfolded.
const FEW_ROWS = 40;

const lowerTexts = texts.map((text) => text.toLowerCase());
const lowerSources = sources.map((source) => source.repository.toLowerCase());
const lowerVersions = versions.map(({ product, text }) =>
  `${products[product].id} ${products[product].name} ${text}`.toLowerCase(),
);
let filters = {};

// Choosing rows

function matchingRows() {
  const { search = "", status, kind, repository, product, line } = filters;
  const wanted = status === "action" ? NEEDS_ACTION : [status];
  const versionFits = versions.map(
    (version) =>
      (!status || wanted.includes(version.status)) &&
      (!kind || products[version.product].kind === kind) &&
      (!product || products[version.product].id === product) &&
      (!line || version.line === line),
  );
  const sourceFits = sources.map((source) => !repository || source.repository === repository);
  let found = [...rows.version.keys()].filter(
    (row) => versionFits[rows.version[row]] && sourceFits[rows.source[row]],
  );
  for (const word of search.toLowerCase().split(/\s+/).filter(Boolean)) {
    // Each distinct text is searched once, however many rows share it.
    const [inText, inSource, inVersion] = [lowerTexts, lowerSources, lowerVersions].map((table) =>
      table.map((text) => text.includes(word)),
    );
    found = found.filter(
      (row) =>
        inVersion[rows.version[row]] ||
        inSource[rows.source[row]] ||
        SEARCHED.some((column) => inText[column[row]]),
    );
  }
  return found;
}

function grouped(found, keyOf) {
  const groups = new Map();
  for (const row of found) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return [...groups];
}

const versionOf = (row) => versions[rows.version[row]];
const productOf = (row) => products[versionOf(row).product];

// Words

const number = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const labelOf = (version) => version.text || "not stated";

function reach(found) {
  const [roots, files] = [new Set(), new Set()];
  for (const row of found) {
    const { repository } = sources[rows.source[row]];
    if (texts[rows.root[row]]) roots.add(`${rows.root[row]} ${repository}`);
    else files.add(`${rows.use_path[row]} ${repository}`);
  }
  return [roots.size && counted(roots.size, "root"), files.size && counted(files.size, "file")]
    .filter(Boolean)
    .join(", ");
}

function dates({ deadline, lifeEnds }) {
  if (deadline) return `${deadline === lifeEnds ? "All" : "Standard"} support until ${deadline}`;
  return lifeEnds ? `Ended ${lifeEnds}` : "";
}

// Drawing

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// Draws a page of items into `list`, and returns the button that draws the next.
function paged(list, items, size, draw) {
  const button = element("button", "more");
  let shown = 0;
  function extend() {
    const nodes = items.slice(shown, (shown += size)).map(draw);
    list.append(...nodes);
    const left = items.length - shown;
    button.hidden = left <= 0;
    button.textContent = left > size ? `Show ${size} more of ${number(left)}` : `Show ${left} more`;
    return nodes[0];
  }
  button.addEventListener("click", () => {
    const first = extend();
    const target = first.querySelector("summary, a") ?? Object.assign(first, { tabIndex: -1 });
    target.focus();
  });
  extend();
  return button;
}

// A disclosure whose content is drawn when it first opens.
function folded(className, summary, open, content) {
  const details = element("details", className, element("summary", "", ...summary));
  const fill = () => details.open && details.children.length === 1 && details.append(...content());
  details.open = open;
  details.addEventListener("toggle", fill);
  fill();
  return details;
}

function place(source, path, line) {
  if (!source.files) return element("span", "", `${path}:${line}`);
  const link = element("a", "", `${path}:${line}`);
  link.href = `${source.files}${path.split("/").map(encodeURIComponent).join("/")}#L${line}`;
  return link;
}

function drawUse(row) {
  const source = sources[rows.source[row]];
  const [root, environment, address, path, usePath] = SEARCHED.map((column) => texts[column[row]]);
  const elsewhere = usePath !== path || rows.use_line[row] !== rows.line[row];
  const cells = [
    [root || "No root", element("span", "quiet", [source.repository, environment].filter(Boolean).join(" · "))],
    [place(source, path, rows.line[row])],
    [address, elsewhere ? place(source, usePath, rows.use_line[row]) : ""],
  ];
  return element("tr", "", ...cells.map((cell) => element("td", "", ...cell)));
}

function drawUses(found) {
  const headings = ["Root", "Written at", "Used by"].map((text) => element("th", "", text));
  const body = element("tbody");
  const table = element("table", "", element("thead", "", element("tr", "", ...headings)), body);
  return [element("div", "uses wide", table, paged(body, found, PAGE.uses, drawUse))];
}

function drawVersion([version, found], open) {
  const summary = [
    element("span", "", element("code", "", labelOf(version)), " ", element("span", "quiet", FORMS[version.form] ?? "")),
    element("span", `status ${version.status}`, statuses[version.status]),
    element("span", "quiet", dates(version)),
    element("span", "number", reach(found)),
  ];
  return folded("version", summary, open, () => drawUses(found));
}

// The worst versions first, then the most used.
function drawChips(byVersion) {
  const rank = ([version]) => WORST_FIRST.indexOf(version.status);
  const sorted = [...byVersion].sort((a, b) => rank(a) - rank(b) || b[1].length - a[1].length);
  const distinct = grouped(sorted, ([version]) => labelOf(version));
  const chips = distinct.slice(0, CHIPS).map(([label, [[{ status }]]]) =>
    Object.assign(element("span", `status ${status}`, label), { title: statuses[status] }),
  );
  const more = distinct.length > CHIPS ? element("span", "quiet", `+${number(distinct.length - CHIPS)}`) : "";
  return element("span", "chips", ...chips, more);
}

function drawProduct([product, found], total) {
  const byVersion = grouped(found, versionOf);
  const summary = [
    element("span", "name", product.name),
    drawChips(byVersion),
    element("span", "number", reach(found)),
  ];
  const few = total <= FEW_ROWS && Object.keys(filters).length > 0;
  return folded("product", summary, few || found.length === total, () => {
    const list = element("div");
    const draw = (group) => drawVersion(group, few || byVersion.length === 1);
    return [list, paged(list, byVersion, PAGE.versions, draw)];
  });
}

function draw() {
  const found = matchingRows();
  const sections = grouped(found, (row) => productOf(row).kind).flatMap(([kind, ofKind]) => {
    const list = element("div");
    const more = paged(list, grouped(ofKind, productOf), PAGE.products, (group) => drawProduct(group, found.length));
    return [element("h3", "", kinds[kind] ?? kind), element("div", "card list", list, more)];
  });
  if (!found.length) sections.push(element("p", "card quiet", "No version matches."));
  document.getElementById("products").replaceChildren(...sections);

  const all = counted(rows.version.length, "use");
  const count = found.length === rows.version.length ? all : `${number(found.length)} of ${all}`;
  document.getElementById("count").textContent = count;
  const name = products.find(({ id }) => id === filters.product)?.name ?? filters.product;
  const narrowed = document.getElementById("narrowed");
  narrowed.hidden = !name && !filters.line;
  narrowed.replaceChildren("Only ", element("strong", "", [name, filters.line].filter(Boolean).join(" ")));
}

// Filters live in the address, so a view can be shared and Back undoes a link.

function apply(chosen) {
  filters = Object.fromEntries(Object.entries(chosen).filter(([name, value]) => value && FILTERS.includes(name)));
  draw();
}

function fillControls() {
  for (const name of CONTROLS) form.elements[name].value = filters[name] ?? "";
}

function choose(chosen) {
  apply(chosen);
  try {
    history.replaceState(null, "", `#${new URLSearchParams(filters).toString() || "versions"}`);
  } catch {
    // A sandboxed preview may not change its address; the filters work without it.
  }
}

function follow(hash) {
  apply(Object.fromEntries(new URLSearchParams(hash.slice(1))));
  fillControls();
  if (!hash.includes("=")) return;
  const heading = document.querySelector("#versions h2");
  heading.scrollIntoView();
  heading.focus();
}

for (const name of new Set(sources.map((source) => source.repository))) {
  form.elements.repository.add(new Option(name, name));
}
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => choose({ ...filters, [target.name]: target.value }));
document.getElementById("clear").addEventListener("click", () => {
  choose({});
  fillControls();
});
addEventListener("hashchange", () => {
  // A link to a section leaves the filters alone.
  if (!location.hash || location.hash.includes("=")) follow(location.hash);
});
addEventListener("click", ({ target }) => {
  // A link to the present address changes no hash.
  if (location.hash.includes("=") && target.closest("a")?.href === location.href) follow(location.hash);
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  form.elements.search.focus();
});
follow(location.hash);
