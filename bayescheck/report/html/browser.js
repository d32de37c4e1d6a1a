// Tables to search, sort and open, from what tables.py packed. Users' text reaches the document
// only as text nodes: Tabulator reads a string as HTML, so it is always handed an element.

const MOST_SHOWN = 200000; // rows in one view; a browser cannot scroll through many more
const FEW = 16; // rows that need no scrolling
const PRINTED_WHOLE = 500, PRINTED_FIRST = 50; // rows
const PRINTED_COLUMNS = 12; // that fit across a sheet; more go in a further table
const collator = new Intl.Collator("en", { numeric: true });
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "bold 13px system-ui, sans-serif";
const count = (number) => number.toLocaleString("en");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const cellText = (column, row) => column.values[column.codes[row]];

/** The number that a cell starts with, or NaN. */
function numberIn(text) {
  const found = /^(?:at most |over |[<>] ?)?(-?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?)(?:$|[% ])/.exec(text);
  return found ? Number(found[1].replaceAll(",", "")) : NaN;
}

/** Each distinct value's place in order: numbers by size, and then words. */
function ranks(column) {
  if (!column.ranks) {
    const { values } = column, numbers = values.map(numberIn);
    const order = values.map((_, code) => code).sort((a, b) =>
      isNaN(numbers[a]) - isNaN(numbers[b]) || numbers[a] - numbers[b] || collator.compare(values[a], values[b]));
    column.ranks = [];
    order.forEach((code, rank) => { column.ranks[code] = rank; });
  }
  return column.ranks;
}

/** Which values a search finds: those equal to it if any are, so that 17 does not find 117. */
function matches(column, search) {
  const sought = search.trim().toLowerCase(), bound = /^([<>])(=?)\s*(-?[\d.]+)%?$/.exec(sought);
  if (bound) {
    const sign = bound[1] === ">" ? 1 : -1;
    return column.values.map((value) => {
      const excess = sign * (numberIn(value) - bound[3]);
      return bound[2] ? excess >= 0 : excess > 0;
    });
  }
  const values = column.values.map((value) => value.toLowerCase());
  const isWhole = values.includes(sought) || (/^\d+$/.test(sought) && values.some((v) => /^\d+$/.test(v)));
  return values.map((value) => (isWhole ? value === sought : value.includes(sought)));
}

class Browser {
  constructor(root, { levels, tones }) {
    Object.assign(this, { root, levels, tones: new Map(Object.entries(tones)), trail: [] });
    this.tabs = levels.map((level, depth) => element("button", {
      onclick: () => { this.trail = []; this.show({ depth }); },
    }, `${count(level.count)} ${level.name}`));
    this.search = element("input", { type: "search", placeholder: "Search", ariaLabel: "Search" });
    this.search.oninput = () => {
      clearTimeout(this.typing);
      this.typing = setTimeout(() => this.refresh(), 150);
    };
    this.opened = element("div", { className: "opened" });
    this.holder = element("div", { className: "screen" });
    this.paper = element("div", { className: "paper" });
    const controls = element("div", { className: "controls" }, ...this.tabs, this.search);
    root.replaceChildren(controls, this.opened, this.holder, this.paper);
    addEventListener("beforeprint", () => this.print());
    this.show({ depth: 0 });
  }

  /** A view is one level: all its rows, or those of one `owner` in the level above. */
  show(view) {
    const level = this.levels[view.depth], isOpened = view.owner !== undefined;
    this.view = view;
    this.tabs.forEach((tab, depth) => { tab.ariaPressed = String(depth === view.depth); });
    this.search.value = view.search ?? "";
    this.opened.hidden = !isOpened;
    if (isOpened) this.describe(this.levels[view.depth - 1], view.owner);

    this.rows = [];
    for (let row = 0; row < level.count; row++) {
      if (!isOpened || level.owners[row] === view.owner) this.rows.push(row);
    }
    const said = isOpened ? this.levels[view.depth - 1].columns.filter((c) => c.isKey) : [];
    this.columns = level.columns.filter((column) =>
      !(column.isKey && said.some((key) => key.title === column.title))
      && this.rows.some((row) => cellText(column, row)));
    this.filters = new Map(view.filters);

    this.table?.destroy();
    this.status = element("p", { className: "status", role: "status" });
    const place = element("div");
    this.holder.replaceChildren(place, this.status);
    this.table = new Tabulator(place, {
      data: this.found(),
      columns: this.columns.map((column, at) => this.definition(column, at)),
      index: "row",
      height: this.rows.length > FEW ? "75vh" : false,
      rowHeight: 29,
      layout: "fitDataFill",
      initialSort: view.sort ?? [],
      placeholder: "No rows",
    });
    this.table.on("rowClick", (_, row) => this.open(row.getData().row));
    this.table.on("tableBuilt", () => {
      if (view.left !== undefined) this.table.scrollToRow(view.left, "center", false).catch(() => {});
      this.root.dispatchEvent(new Event("shown", { bubbles: true }));
    });
  }

  definition(column, at) {
    const opens = !at && this.view.depth + 1 < this.levels.length;
    const codes = new Set(this.rows.map((row) => column.codes[row]));
    const texts = [...codes].map((code) => column.values[code]).sort((a, b) => b.length - a.length);
    const widest = (own) => Math.max(...own.slice(0, 20).map((text) => ruler.measureText(text).width));
    const title = Math.max(widest(column.title.split(" ")), widest([column.title]) / 2.2);
    return {
      field: `c${at}`,
      frozen: !at,
      width: Math.min(at ? 380 : 0.4 * innerWidth, Math.max(56, widest(texts) + 16, title + 28)),
      titleFormatter: () => element("span", {}, column.title),
      formatter: (cell) => {
        const text = cellText(column, cell.getData().row);
        const className = column.isKey ? "" : this.tones.get(text) ?? "";
        return element(opens ? "button" : "span", { className, title: text }, text);
      },
      sorter: (_a, _b, first, second, _column, direction) => {
        const a = column.codes[first.getData().row], b = column.codes[second.getData().row];
        const blanksLast = (!column.values[a] - !column.values[b]) * (direction === "asc" ? 1 : -1);
        return blanksLast || ranks(column)[a] - ranks(column)[b];
      },
      headerFilter: () => element("input", {
        type: "search", size: 1, value: this.filters.get(column) ?? "", ariaLabel: `Filter ${column.title}`,
        oninput: (event) => { this.filters.set(column, event.target.value); this.search.oninput(); },
      }),
      headerFilterLiveFilter: false,
    };
  }

  /** The rows that every filter finds, and in which some cell has each word of the search. */
  found() {
    const level = this.levels[this.view.depth];
    const demands = [
      ...this.search.value.split(/\s+/).map((word) => [this.columns, word]),
      ...[...this.filters].map(([column, text]) => [[column], text]),
    ].filter(([, text]) => text.trim()).map(([columns, text]) => columns.map((c) => [c.codes, matches(c, text)]));
    const rows = this.rows.filter((row) => demands.every((any) => any.some(([codes, hit]) => hit[codes[row]])));
    this.total = rows.length;
    const next = this.levels[this.view.depth + 1];
    this.status.textContent = [
      `${count(rows.length)} of ${count(level.count)} ${level.name}.`,
      rows.length > MOST_SHOWN ? `Only the first ${count(MOST_SHOWN)} are shown and sorted; search to reach the rest.` : "",
      next ? `Click a row for its ${next.name}.` : "",
      "Click a heading to sort, or filter under it, as in >2.",
      level.same,
    ].join(" ");
    return rows.slice(0, MOST_SHOWN).map((row) => ({ row }));
  }

  refresh() {
    this.table.replaceData(this.found()).then(() => this.root.dispatchEvent(new Event("shown", { bubbles: true })));
  }

  open(row) {
    if (this.view.depth + 1 === this.levels.length) return;
    const sort = this.table.getSorters().map(({ field, dir }) => ({ column: field, dir }));
    this.trail.push({ ...this.view, search: this.search.value, filters: this.filters, sort, left: row });
    // Tabulator is still handling the click, and must outlive it.
    setTimeout(() => {
      this.show({ depth: this.view.depth + 1, owner: row });
      this.opened.querySelector("button").focus();
    });
  }

  describe(level, row) {
    const phrases = (isKey) => level.columns.filter((c) => c.isKey === isKey && cellText(c, row))
      .map((c) => `${c.title}${isKey ? "" : ":"} ${cellText(c, row)}`);
    const remarks = cellText(level.remarks, row) ?? "";
    this.opened.replaceChildren(
      element("button", { onclick: () => this.show(this.trail.pop()) }, "← Back"),
      element("strong", {}, phrases(true).join(", ")),
      element("p", { className: "status" }, phrases(false).join(" · ")),
      element("p", { className: "status" }, level.same),
      element(remarks.includes("\n  ") ? "pre" : "p", {}, remarks), // a whole report has columns
    );
  }

  /** Tabulator draws only the rows in sight, so paper gets a plain table of the view. */
  print() {
    const level = this.levels[this.view.depth], active = this.table.getData("active");
    const rows = active.slice(0, this.total > PRINTED_WHOLE ? PRINTED_FIRST : undefined);
    const keys = this.columns.filter((column, at) => column.isKey || !at);
    const rest = this.columns.filter((column) => !keys.includes(column)), tables = [];
    const across = Math.ceil(rest.length / Math.ceil(rest.length / PRINTED_COLUMNS)) || 1;
    for (let start = 0; start < Math.max(1, rest.length); start += across) {
      const columns = [...keys, ...rest.slice(start, start + across)];
      const line = (tag, text) => element("tr", {}, ...columns.map((c) => element(tag, {}, text(c))));
      tables.push(element("table", {},
        element("thead", {}, line("th", (c) => c.title)),
        element("tbody", {}, ...rows.map(({ row }) => line("td", (c) => cellText(c, row))))));
    }
    const sought = [this.search.value, ...[...this.filters].map(([c, text]) => text && `${c.title} ${text}`)]
      .filter(Boolean).join("; ");
    const note = `${count(rows.length)} of ${count(level.count)} ${level.name}${sought && `, found by: ${sought}`}.`
      + (rows.length < this.total ? ` A search that finds up to ${PRINTED_WHOLE} prints whole.` : "");
    this.paper.replaceChildren(element("p", {}, `${note} ${level.same}`), ...tables);
  }
}

for (const root of document.querySelectorAll(".bayescheck .browser[data-table]")) {
  const bytes = Uint8Array.from(atob(root.dataset.table), (letter) => letter.charCodeAt(0));
  delete root.dataset.table; // a notebook may run this once for each of several reports
  new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")))
    .json().then((data) => new Browser(root, data));
}
