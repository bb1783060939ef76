// The page as `erebus ui` serves it: it asks, and keeps looking.

import { byId, html, redraw } from "#dom";
import { Form } from "#form";
import { latest, post, supplyOf } from "#server";
import { View } from "#view";
import { busy, fault, verdict } from "#words";

const LOOK_MILLIS = 1000;

export class LivePage {
  #view = new View();
  #form = new Form((fields) => this.#ask(fields), ({ id }) => this.#go(this.#runShown(), id));
  /** @type {{run: string | null, id: string | null}} As in the address. No run means the newest. */
  #place = { run: null, id: null };
  /** @type {Overview | null} */
  #overview = null;
  /** @type {Answer | null} */
  #answer = null;
  /** @type {Fault | null} */
  #trouble = null;
  /** @type {object | null} The question that is on its way. */
  #asking = null;
  /** Whether the form shows the question that is open, or one typed since. */
  #isFilled = false;
  #timer = 0;

  start() {
    const runs = /** @type {HTMLSelectElement} */ (byId("runs"));
    runs.onchange = () => this.#go(runs.value, null);
    addEventListener("popstate", () => this.#arrive());
    addEventListener("pagehide", () => this.#leave(this.#place));
    this.#arrive();
  }

  #runShown() {
    return this.#overview?.job.run ?? "";
  }

  /**
   * @param {string} run
   * @param {string | null} id
   * @param {Fields | null} typed what gave it, which the browser keeps through a reload
   */
  #go(run, id, typed = null) {
    history.pushState(typed, "", `#${new URLSearchParams(id ? { run, id } : { run })}`);
    this.#arrive();
    this.#isFilled = typed !== null;
  }

  #arrive() {
    const address = new URLSearchParams(location.hash.slice(1));
    if (address.get("id") !== this.#place.id) this.#leave(this.#place);
    this.#isFilled = false;
    this.#place = { run: address.get("run"), id: address.get("id") };
    this.#answer = this.#trouble = this.#asking = null;
    this.#form.blame(null);
    this.#draw();
    this.#look();
  }

  /** @param {{run: string | null, id: string | null}} place */
  #leave({ run, id }) {
    // If this is lost, the server lets the question go a little later.
    if (run && id) post("look", { run, id, wanted: { what: "leave" } }, true).catch(() => {});
  }

  /** @param {Fields} fields */
  async #ask(fields) {
    if (this.#asking) return;
    const run = this.#runShown();
    this.#asking = fields;
    this.#form.blame(null);
    this.#draw();
    try {
      const id = await post("ask", { ...fields, run });
      if (this.#asking !== fields) return this.#leave({ run, id });
      this.#go(run, id, fields);
    } catch (problem) {
      if (this.#asking !== fields) return;
      this.#asking = null;
      this.#form.blame(/** @type {Fault} */ (problem));
      this.#draw();
    }
  }

  /** Goes on until the address changes, which starts it anew. */
  async #look() {
    clearTimeout(this.#timer);
    const place = this.#place;
    const { run, id } = place;
    const [overview, answer] = await Promise.allSettled([
      post("overview", { run }),
      run && id ? latest({ run, id }, this.#answer) : null,
    ]);
    if (place !== this.#place) return;
    this.#timer = setTimeout(() => this.#look(), LOOK_MILLIS);
    this.#trouble = [overview, answer].find((each) => each.status === "rejected")?.reason ?? null;
    if (overview.status === "fulfilled") this.#overview = overview.value;
    if (answer.status === "fulfilled") this.#answer = answer.value;
    this.#draw();
    if (this.#answer && !this.#isFilled) {
      this.#form.fill(history.state ?? this.#answer.question.fields);
      this.#isFilled = true;
    }
  }

  #draw() {
    const [overview, answer, trouble] = [this.#overview, this.#answer, this.#trouble];
    const hasNoJob = !overview && !this.#place.run && !trouble?.isOffline;
    redraw(byId("absent"), [hasNoJob, trouble], () => [hasNoJob && absence(trouble)]);
    redraw(byId("trouble"), [hasNoJob, trouble], () => [!hasNoJob && trouble && fault(trouble)]);
    if (!overview) return;

    const { job, runs } = overview;
    byId("runs").hidden = runs.length < 2;
    redraw(byId("runs"), [runs, job.run], () => runs.map(({ run, name }) =>
      html("option", { value: run, selected: run === job.run }, `${name}, ${run}`)));
    this.#form.show(overview, this.#place.id);

    const isBusy = Boolean(this.#asking || (this.#place.id && !answer && !trouble));
    const isLive = Boolean(answer?.live && !trouble);
    byId("ask").ariaDisabled = String(Boolean(this.#asking));
    document.body.classList.toggle("asking", isBusy);
    redraw(byId("verdict"), [isBusy, isLive, answer?.passages[0]], () => {
      if (isBusy) return [html("div.verdict", {}, busy("Waiting for every subtask to answer…"))];
      return answer ? verdict(answer, isLive) : [invitation()];
    });
    this.#view.show(job, answer, answer && supplyOf({ run: job.run, id: answer.question.id }, job));
  }
}

const invitation = () => html("div.verdict.unasked", {}, html("p.quiet", {},
  "Describe a result that should have come. Erebus says whether it did, and if not, ",
  "which operators dropped the tuples that could have led to it."));

/** @param {Fault | null} trouble */
function absence(trouble) {
  if (!trouble) return html("div.notice", {}, busy("Reading the channel…"));
  return html("div.notice", {},
    html("h2", {}, "Waiting for a job"),
    html("p", {}, "It will appear here when it starts."),
    html("pre", {}, trouble.message, trouble.help && `\n${trouble.help}`));
}
