// A job and an answer, as both the live page and a report show them.

import { detail } from "#detail";
import { byId, html, redraw } from "#dom";
import { GraphView } from "#graph";
import { findingsAt } from "#nodes";
import { timeline } from "#timeline";
import { TupleTable } from "#tuples";
import { findings } from "#words";

export class View {
  #graph = new GraphView((operator) => this.#choose(operator, null));
  #table = new TupleTable();
  /** @type {{job: Job, answer: Answer | null, supply: Supply | null} | null} */
  #shown = null;
  /** @type {{operator: number, input: number | null} | null} Until then, the answer chooses. */
  #choice = null;
  /** @type {import("#timeline").Cursor} */
  #cursor = {};

  constructor() {
    addEventListener("resize", () => this.#draw());
  }

  /**
   * @param {Job} job
   * @param {Answer | null} answer
   * @param {Supply | null} supply
   */
  show(job, answer, supply) {
    const before = this.#shown;
    if (before?.job.run !== job.run || before.answer?.question.id !== answer?.question.id) {
      this.#choice = null;
      this.#cursor = {};
      byId("readout").textContent = "";
    }
    this.#shown = { job, answer, supply };
    this.#draw();
  }

  /**
   * @param {number} operator
   * @param {number | null} input
   */
  #choose(operator, input) {
    this.#choice = { operator, input };
    this.#draw();
    byId("detail-card").scrollIntoView({ block: "nearest" });
    const isFocusLeftBehind = (document.activeElement?.getBoundingClientRect().top ?? 0) < 0;
    if (isFocusLeftBehind) byId("detail-card").focus({ preventScroll: true });
  }

  /** @param {number} input */
  #ownerOf(input) {
    return this.#shown?.job.operators.findIndex(({ inputs }) => inputs.includes(input)) ?? 0;
  }

  #draw() {
    if (!this.#shown) return;
    const { job, answer, supply } = this.#shown;
    const choose = (/** @type {number} */ input) => this.#choose(this.#ownerOf(input), input);
    const goTo = (/** @type {number} */ input) => {
      choose(input);
      byId("detail-card").focus({ preventScroll: true });
    };
    const first = answer?.first ?? null;
    const choice = this.#choice
      ?? (first === null ? null : { operator: this.#ownerOf(first), input: first });
    // A live answer may rank anew, which must not take away a table that is being read.
    if (answer?.inputs.some(({ id, kept }) => id === first && kept > 0)) this.#choice = choice;

    document.title = [answer?.question.label, job.name, "Erebus"].filter(Boolean).join(" · ");
    redraw(byId("job"), [job.name, job.state], () =>
      [html("strong", {}, job.name), html(`span.marker.${job.state}`, {}, job.state)]);
    byId("graph-card").hidden = false;
    this.#graph.show(job, answer, choice?.operator ?? null);

    byId("columns").hidden = !answer;
    if (answer) {
      const id = answer.question.id;
      redraw(byId("findings"), [id, answer.passages], () => findings(answer, goTo));
      redraw(byId("timeline"), [id, answer.timeline, answer.inputs],
        () => timeline(answer, goTo, this.#cursor));
    }

    byId("detail-card").hidden = !choice;
    if (!choice) return;
    const operator = job.operators[choice.operator];
    const found = findingsAt(operator, answer);
    const finding = found.find(({ id }) => id === choice.input)
      ?? found.find(({ count }) => count !== "0") ?? found.at(0);
    redraw(byId("detail"), [operator, found, finding?.id],
      () => detail(operator, found, finding, choose));
    this.#table.show(answer, finding, supply);
  }
}
