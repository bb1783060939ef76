// Lays out what the command would print: the verdict, the findings and errors.

import { html } from "#dom";

/** @param {string} name */
export const marker = (name) => html(`span.marker.${name}`, {}, name);

/** @param {Finding} finding */
export function tone({ counts, count, uncertain, seenWhole }) {
  if (count === "0") return seenWhole ? "nothing" : "unseen";
  if (counts === "maybe unrelated") return "unrelated";
  if (uncertain === count) return "unknown";
  return counts === "for the key" ? "keyed" : counts;
}

/**
 * What follows a count: the finding's, or that of a part of its tuples.
 * @param {Finding} finding
 * @param {string} [part]
 */
export function noun({ counts, count, uncertain, seenWhole }, part = count) {
  if (count === "0" && !seenWhole) return counts === "dropped" ? "seen to drop" : "seen";
  if (counts !== "results") return counts;
  const results = part === "1" ? "result" : "results";
  if (!uncertain) return results;
  if (uncertain === count) return `uncertain ${results}`;
  return part === count ? `${results}, ${uncertain} uncertain` : `possible ${results}`;
}

/** @param {string} text */
export const busy = (text) => html("p.busy", {}, html("i.spinner"), text);

/** @param {string[]} texts */
export const lines = (texts) => html("div.lines", {}, texts.map((text) => html("div", {}, text)));

/**
 * @param {Answer} answer
 * @param {Standing} standing
 */
export function verdict(answer, standing) {
  const isOutdated = standing === "outdated";
  const because = answer.passages.find((passage) => passage.kind === "because");
  return answer.passages.map((passage) => passage.kind === "verdict" && html(
    `div.verdict.${isOutdated ? "outdated" : passage.verdict}`, {},
    html("strong.word", {}, isOutdated ? "OUT OF DATE" : passage.verdict.toUpperCase()),
    html("div.wording", {},
      html("p.headline", {},
        isOutdated && `When last heard, ${passage.verdict}: `, passage.headline),
      passage.details.map((detail) => html("p.quiet", {}, detail)),
      because && html("p.because", {}, html("b", {}, "Because "), because.text)),
    standing === "live" && html("span.live", {}, "Live"),
    standing === "snapshot" && html("span.snapshot.quiet", {}, "As of when you asked; not updated"),
  ));
}

/**
 * @param {Answer} answer
 * @param {(input: number) => void} choose
 */
export function findings(answer, choose) {
  return answer.passages.map((passage) => {
    if (passage.kind === "labelled") return labelled(passage);
    if (passage.kind === "because") return evidence(answer, passage, choose);
    if (passage.kind !== "finding" && passage.kind !== "key") return null;
    const { input } = passage;
    const found = answer.inputs.find(({ id }) => id === input);
    const link = { "data-key": `${passage.kind}-${input}`, click: () => choose(input) };
    return html(`article.finding.${found ? tone(found) : ""}`, {},
      html("header", {},
        html("button.link", link, passage.at),
        passage.kind === "finding" && html("span.quiet", {}, passage.about),
        passage.kind === "finding" && marker(passage.marker)),
      html("p.what", {}, passage.what),
      lines(passage.lines),
      passage.kind === "key" && stagesOf(passage.stages),
      passage.kind === "key" && timeline(passage.story));
  });
}

/**
 * A pattern's stages in their order, each with the matches that reached it and ended there.
 * @param {Stage[]} stages
 */
const stagesOf = (stages) => stages.length > 0 && html("ol.stages",
  { "aria-label": "Stages of the pattern" },
  stages.map(({ name, is_negation, reached, died, waiting }) => html(
    `li${reached > 0 ? ".reached" : ""}${died > 0 ? ".fatal" : ""}`, {},
    html("b", {}, is_negation ? `not ${name}` : name),
    html("span", {}, `${reached} reached`),
    died > 0 && html("span.died", {}, `${died} died`),
    waiting > 0 && html("span", {}, `${waiting} waiting`))));

/**
 * A key's calls in their order, with the line that decided marked.
 * @param {Moment[]} story
 */
const timeline = (story) => story.length > 0 && html("ol.story", {},
  story.map(({ heading, steps }) => html(steps.some((step) => step.decides) ? "li.turn" : "li", {},
    html("div.heading", {}, heading),
    steps.map(({ text, at, decides }) => html(decides ? "div.step.decides" : "div.step", {},
      decides ? html("strong", {}, text) : text, at && html("span.quiet", {}, ` (${at})`))))));

/**
 * What the cause rests on.
 * @param {Answer} answer
 * @param {Extract<Passage, {kind: "because"}>} passage
 * @param {(input: number) => void} choose
 */
function evidence(answer, { input, at, about, lines: texts, story, stages }, choose) {
  const found = answer.inputs.find(({ id }) => id === input);
  const link = found && { "data-key": `because-${input}`, click: () => choose(found.id) };
  return html(`article.finding.${found ? tone(found) : "nothing"}`, {},
    html("header", {},
      at && (link ? html("button.link.at", link, at) : html("b.at", {}, at)),
      html("span.quiet", {}, `(${about})`)),
    lines(texts),
    stagesOf(stages),
    timeline(story));
}

/** @param {{label: string, lines: string[]}} passage */
const labelled = ({ label, lines: texts }) =>
  html("dl.labelled", {}, html("dt", {}, label), texts.map((line) => html("dd", {}, line)));

/**
 * The places where a value was seen.
 * @param {Passage[]} passages
 */
export function sightings(passages) {
  return passages.map((passage) => {
    if (passage.kind === "labelled") return labelled(passage);
    if (passage.kind === "verdict") {
      return html("div.summary", {},
        html("p.headline", {}, passage.headline),
        passage.details.map((detail) => html("p.quiet", {}, detail)));
    }
    return passage.kind === "finding" && html("article.finding.keyed", {},
      html("header", {}, html("b", {}, passage.at), html("span.quiet", {}, passage.about)),
      html("p.what", {}, passage.what),
      lines(passage.lines));
  });
}

/** @param {Fault} fault */
export function fault({ message, help, place }) {
  const CONTEXT = 60;
  return html("div.fault", {},
    html("p.message", {}, message),
    place && html("pre", {},
      place[0].slice(-CONTEXT), html("mark", {}, place[1] || " "), place[2].slice(0, CONTEXT)),
    help && html("p", {}, help));
}
