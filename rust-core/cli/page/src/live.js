// The page as `erebus ui` serves it: it asks, and keeps looking.

import { byId, html, redraw } from "#dom";
import { Form } from "#form";
import { OFFLINE, latest, post, supplyOf } from "#server";
import { View } from "#view";
import { busy, fault, sightings, verdict } from "#words";

const LOOK_MILLIS = 1000;
const ENDED_LOOK_MILLIS = 10_000;
const HIDDEN_LOOK_MILLIS = 30_000;
/** A look that has taken this long is overdue, which the page shows while it waits on. */
const OVERDUE_MILLIS = 5000;
/** It is then given up and sent again, since its connection may be dead. */
const ABANDON_MILLIS = 30_000;

export class LivePage {
  #view = new View();
  #form = new Form(
    (fields) => this.#ask(fields),
    (fields) => this.#find(fields),
    ({ id }) => this.#go(this.#runShown(), id));
  /** @type {object | null} The search whose places are shown, or awaited. */
  #search = null;
  /** @type {{run: string | null, id: string | null}} As in the address. No run means the newest. */
  #place = { run: null, id: null };
  /** @type {Overview | null} */
  #overview = null;
  /** @type {Answer | null} */
  #answer = null;
  /** @type {{overview?: Fault, answer?: Fault}} */
  #troubles = {};
  /** Which looks are overdue. */
  #overdue = { overview: false, answer: false };
  /** Whether the form shows that a question did not get through. */
  #blamesServer = false;
  /** @type {object | null} The question that is on its way. */
  #asking = null;
  /** Whether the form shows the question that is open, or one typed since. */
  #isFilled = false;
  /** Stops the looks that are going on. */
  #round = new AbortController();

  start() {
    const runs = /** @type {HTMLSelectElement} */ (byId("runs"));
    runs.onchange = () => this.#go(runs.value, null);
    byId("found-close").onclick = () => this.#showFound(null, []);
    addEventListener("popstate", () => this.#arrive());
    addEventListener("pagehide", () => this.#leave(this.#place));
    document.addEventListener("visibilitychange", () => document.hidden || this.#look());
    this.#arrive();
  }

  #runShown() {
    return this.#overview?.job.run ?? "";
  }

  /**
   * @param {string | null} run
   * @param {string | null} id
   * @param {Fields | null} typed what gave it, which the browser keeps through a reload
   */
  #go(run, id, typed = null) {
    const address = new URLSearchParams({ ...(run && { run }), ...(id && { id }) });
    history.pushState(typed, "", `#${address}`);
    this.#arrive();
    this.#isFilled = typed !== null;
  }

  #arrive() {
    const address = new URLSearchParams(location.hash.slice(1));
    if (address.get("id") !== this.#place.id) this.#leave(this.#place);
    this.#isFilled = this.#form.isTyped = false;
    this.#showFound(null, []);
    this.#place = { run: address.get("run"), id: address.get("id") };
    this.#answer = this.#asking = null;
    this.#troubles = {};
    this.#overdue.answer = false;
    this.#blame(null);
    this.#draw();
    this.#look();
  }

  /** @param {{run: string | null, id: string | null}} place */
  #leave({ run, id }) {
    // If this is lost, the server lets the question go a little later.
    if (!run || !id) return;
    post("look", { run, id, wanted: { what: "leave" } }, { keepalive: true }).catch(() => {});
  }

  /** @param {Fault | null} problem what is wrong with the form's question */
  #blame(problem) {
    this.#blamesServer = Boolean(problem?.isOffline);
    this.#form.blame(problem);
  }

  /**
   * @param {Fields} fields
   * @param {string} run
   */
  async #ask(fields, run = this.#runShown()) {
    if (this.#asking) return;
    this.#asking = fields;
    this.#blame(null);
    this.#draw();
    try {
      const id = await post("ask", { ...fields, run });
      if (this.#asking !== fields) return this.#leave({ run, id });
      this.#go(run, id, fields);
    } catch (problem) {
      if (this.#asking !== fields) return;
      this.#asking = null;
      this.#blame(/** @type {Fault} */ (problem));
      this.#draw();
    }
  }

  /** @param {Fields} fields */
  async #find(fields) {
    this.#blame(null);
    this.#showFound(fields, [busy("Searching the job's history…")]);
    try {
      const passages = await post("find", { ...fields, run: this.#runShown() });
      if (this.#search === fields) this.#showFound(fields, sightings(passages));
    } catch (problem) {
      if (this.#search !== fields) return;
      this.#showFound(null, []);
      this.#blame(/** @type {Fault} */ (problem));
    }
  }

  /**
   * @param {object | null} search
   * @param {import("#dom").Child[]} content
   */
  #showFound(search, content) {
    this.#search = search;
    byId("found-card").hidden = !search;
    byId("found").replaceChildren(html("div", {}, content));
  }

  /** @param {string} run is asked what the form holds, if a question is open */
  #moveTo(run) {
    if (this.#isFilled) this.#ask(this.#form.fields(), run);
    else this.#go(run, null);
  }

  /** Goes on until the address changes or the tab is shown again, which start it anew. */
  #look() {
    this.#round.abort();
    this.#round = new AbortController();
    const { run, id } = this.#place;
    this.#repeat("overview", (signal) => post("overview", { run }, { signal }), (overview) => {
      this.#overview = overview;
      if (this.#blamesServer) this.#blame(null);
      return overview.job.state === "running" ? LOOK_MILLIS : ENDED_LOOK_MILLIS;
    });
    if (!run || !id) return;
    this.#repeat("answer", (signal) => latest({ run, id }, this.#answer, signal), (answer) => {
      this.#answer = answer;
      return LOOK_MILLIS;
    });
  }

  /**
   * @template T
   * @param {"overview" | "answer"} what
   * @param {(signal: AbortSignal) => Promise<T>} request
   * @param {(reply: T) => number} keep gives how long to wait before the next request
   */
  async #repeat(what, request, keep) {
    const round = this.#round.signal;
    while (!round.aborted) {
      const alarm = setTimeout(() => {
        this.#overdue[what] = true;
        this.#draw();
      }, OVERDUE_MILLIS);
      const signal = AbortSignal.any([round, AbortSignal.timeout(ABANDON_MILLIS)]);
      const [outcome] = await Promise.allSettled([request(signal)]);
      clearTimeout(alarm);
      if (round.aborted) return;
      this.#overdue[what] = false;
      this.#troubles[what] = outcome.status === "rejected" ? outcome.reason : undefined;
      const millis = outcome.status === "fulfilled" ? keep(outcome.value) : LOOK_MILLIS;
      this.#draw();
      this.#fill();
      await new Promise((wake) => setTimeout(wake, document.hidden ? HIDDEN_LOOK_MILLIS : millis));
    }
  }

  /** An answer can be drawn only on its own run's graph. */
  #answerShown() {
    return this.#place.run === this.#runShown() ? this.#answer : null;
  }

  #fill() {
    const answer = this.#answerShown();
    if (!answer || this.#isFilled) return;
    if (!this.#form.isTyped) this.#form.fill(history.state ?? answer.question.fields);
    this.#isFilled = true;
  }

  /** An answer may rightly take long, so only an overdue overview tells of a server that hangs. */
  #trouble() {
    if (this.#overdue.overview) return OFFLINE;
    return this.#troubles.overview ?? this.#troubles.answer ?? this.#answer?.lapse ?? null;
  }

  /** @param {Answer | null} answer */
  #standingOf(answer) {
    if (!answer) return null;
    if (answer.settled) return answer.snapshot ? "snapshot" : null;
    if (this.#overdue.answer || this.#trouble()) return "outdated";
    return answer.live ? "live" : null;
  }

  #draw() {
    const [overview, answer] = [this.#overview, this.#answerShown()];
    const trouble = this.#trouble();
    const hasNoJob = !overview && !this.#place.run && (!trouble || trouble.awaitsJob);
    redraw(byId("absent"), [hasNoJob, trouble], () => [hasNoJob && absence(trouble)]);
    const isRunLost = Boolean(this.#place.run && this.#troubles.overview && !trouble?.isOffline);
    redraw(byId("trouble"), [hasNoJob, trouble, isRunLost], () => [
      !hasNoJob && trouble && fault(trouble),
      isRunLost && offer("", "Open the newest run", () => this.#go(null, null)),
    ]);
    if (!overview) return;

    const { job, runs } = overview;
    const newest = runs.find(({ name }) => name === job.name)?.run ?? job.run;
    redraw(byId("newer"), [newest, job.run], () => [newest !== job.run && offer(
      "This is not the job's newest run.", "Go to the newest", () => this.#moveTo(newest))]);
    byId("runs").hidden = runs.length < 2;
    redraw(byId("runs"), [runs, job.run], () => runs.map(({ run, name }) =>
      html("option", { value: run, selected: run === job.run }, `${name}, ${run}`)));
    this.#form.show(overview, this.#place.id);

    const isBusy = Boolean(this.#asking || (this.#place.id && !answer && !trouble));
    const standing = this.#standingOf(answer);
    byId("ask").ariaDisabled = String(Boolean(this.#asking));
    document.body.classList.toggle("asking", isBusy);
    redraw(byId("verdict"), [isBusy, standing, answer?.passages.slice(0, 3)], () => {
      if (isBusy) return [html("div.verdict", {}, busy("Waiting for every subtask to answer…"))];
      return answer ? verdict(answer, standing) : [invitation()];
    });
    this.#view.show(job, answer, answer && supplyOf({ run: job.run, id: answer.question.id }, job));
  }
}

const invitation = () => html("div.verdict.unasked", {}, html("p.quiet", {},
  "Describe a result that should have come. Erebus says whether it did, and if not, ",
  "which operators dropped the records that could have led to it."));

/**
 * @param {string} text
 * @param {string} label
 * @param {() => void} click
 */
const offer = (text, label, click) =>
  html("p.offer", {}, text, html("button", { type: "button", click }, label));

/** @param {Fault | null} trouble */
function absence(trouble) {
  if (!trouble) return html("div.notice", {}, busy("Reading the channel…"));
  return html("div.notice", {},
    html("h2", {}, "Waiting for a job"),
    html("p", {}, "It will appear here when it starts."),
    html("pre", {}, trouble.message, trouble.help && `\n${trouble.help}`));
}
