// The paged table of an input's tuples, and the provenance of one.

import { byId, html, redraw } from "#dom";
import { busy, fault, lines } from "#words";

const ROWS_PER_PAGE = 10;

/**
 * @param {string[]} headings
 * @param {(Node | string)[][]} rows
 */
function table(headings, rows) {
  const frame = { "data-key": "table", tabindex: 0, role: "group", "aria-label": "Records" };
  return html("div.scrolls", frame, html("table", {},
    html("thead", {}, html("tr", {}, headings.map((text) => html("th", { scope: "col" }, text)))),
    html("tbody", {}, rows.map((cells) => html("tr", {},
      cells.map((cell) => html("td", {}, html("span", {}, cell))))))));
}

/** @param {Why} why */
function sources({ sources, notes }) {
  return [lines(notes), ...sources.flatMap(({ source, count, omitted, columns, rows }) => {
    const hasCopies = rows.some(({ copies }) => copies > 1);
    return [
      html("h3", {}, `From ${count} ${count === "1" ? "record" : "records"} of ${source}`,
        omitted > 0 && html("span.quiet", {}, ` (the first ${rows.length} are shown)`)),
      table(["rowtime", ...columns, ...(hasCopies ? ["(copies)"] : [])],
        rows.map(({ cells, copies }) => (hasCopies ? [...cells, String(copies)] : cells))),
    ];
  })];
}

export class TupleTable {
  #parent = byId("tuples");
  #dialog = /** @type {HTMLDialogElement} */ (byId("why"));
  /** @type {{finding: Finding, supply: Supply} | null} */
  #shown = null;
  /** @type {Tuples | null} */
  #tuples = null;
  /** @type {Fault | null} */
  #fault = null;
  #subject = "";
  #version = "";
  #page = 0;

  constructor() {
    byId("why-close").onclick = () => this.#dialog.close();
  }

  /**
   * @param {Answer | null} answer
   * @param {Finding | undefined} finding
   * @param {Supply | null} supply
   */
  async show(answer, finding, supply) {
    const subject = `${answer?.question.id} ${finding?.id}`;
    const version = `${subject} ${finding?.revision} ${answer?.edition}`;
    const isStale = version !== this.#version || this.#fault !== null;
    if (subject !== this.#subject) [this.#tuples, this.#fault, this.#page] = [null, null, 0];
    [this.#subject, this.#version] = [subject, version];
    this.#shown = finding && supply ? { finding, supply } : null;
    this.#draw();
    if (!isStale || !finding?.kept || !supply) return;
    const outcome = await supply.tuples(finding.id).catch((/** @type {Fault} */ fault) => fault);
    if (version !== this.#version) return;
    [this.#tuples, this.#fault] = "rows" in outcome ? [outcome, null] : [this.#tuples, outcome];
    this.#draw();
  }

  #draw() {
    const [shown, tuples] = [this.#shown, this.#tuples];
    const state = [this.#subject, shown?.finding.count, shown?.finding.kept, this.#page,
      tuples?.rows.map(({ number }) => number), tuples?.edition, this.#fault?.message];
    redraw(this.#parent, state, () => {
      if (!shown) return [];
      if (this.#fault) return [fault(this.#fault)];
      if (tuples) return this.#paged(tuples, shown.finding, shown.supply);
      if (shown.finding.kept > 0) return [busy("Reading the records…")];
      const text =
        shown.finding.count === "0" ? "No matching record was seen." : "No record was kept.";
      return [html("p.quiet.none", {}, text)];
    });
  }

  /**
   * @param {Tuples} tuples
   * @param {Finding} finding
   * @param {Supply} supply
   */
  #paged(tuples, finding, supply) {
    const first = this.#page * ROWS_PER_PAGE;
    const rows = tuples.rows.slice(first, first + ROWS_PER_PAGE);
    const hasRemarks = tuples.rows.some(({ remarks }) => remarks);
    const opener = (/** @type {TupleRow} */ row) => html("button.link", {
      "data-key": `why-${row.number}`,
      click: () => this.#explain(tuples, row, supply.why(finding.id, tuples, row)),
    }, "Sources");
    const [before, after] = [supply.lacksWhy ? [] : [""], hasRemarks ? [""] : []];
    const kept = tuples.rows.length.toLocaleString("en");
    return [
      table([...before, "rowtime", ...tuples.columns, "(reason)", ...after],
        rows.map((row) => [...before.map(() => opener(row)), ...row.cells,
          row.reason.replace("_", " "), ...after.map(() => row.remarks)])),
      html("nav.pager", { "aria-label": "Pages of records" },
        html("span.range", {}, `${first + 1}–${first + rows.length} of ${kept}`,
          kept !== finding.count && ` kept, of ${finding.count} counted`),
        kept !== finding.count &&
          html("span.quiet", {}, "These are a selection, not the earliest records."),
        html("span.quiet", {}, supply.lacksWhy),
        html("span.buttons", {},
          this.#turner("Previous", -1, this.#page > 0),
          this.#turner("Next", 1, first + rows.length < tuples.rows.length))),
    ];
  }

  /**
   * One that is `disabled` would lose the focus at the last page.
   * @param {string} label
   * @param {number} step
   * @param {boolean} canTurn
   */
  #turner(label, step, canTurn) {
    const click = () => {
      this.#page += canTurn ? step : 0;
      this.#draw();
    };
    return html("button", { "data-key": label, "aria-disabled": !canTurn, click }, label);
  }

  /**
   * @param {Tuples} tuples
   * @param {TupleRow} row
   * @param {Promise<Why>} pending
   */
  async #explain(tuples, row, pending) {
    const found = html("div", { "aria-live": "polite" }, busy("Following it back to the sources…"));
    byId("why-body").replaceChildren(table(["rowtime", ...tuples.columns], [row.cells]), found);
    // The button that opened it may have been drawn anew by the time that it closes.
    this.#dialog.onclose = () => /** @type {HTMLElement | null} */ (
      this.#parent.querySelector(`[data-key="why-${row.number}"]`))?.focus();
    this.#dialog.showModal();
    found.replaceChildren(...await pending.then(sources, (error) => [fault(error)]));
  }
}
