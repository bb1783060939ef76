// What is known of the chosen operator, apart from its tuples.

import { html } from "#dom";
import { lines, marker, noun, tone } from "#words";

/**
 * @param {string} label
 * @param {string[]} texts
 */
const fact = (label, texts) =>
  texts.length > 0 && html("div.fact", {}, html("dt", {}, label), html("dd", {}, lines(texts)));

/** @param {string | null} text */
const ifAny = (text) => (text === null ? [] : [text]);

/**
 * @param {Operator} operator
 * @param {Finding[]} found at its inputs
 * @param {Finding | undefined} finding the one that is shown
 * @param {(input: number) => void} choose
 */
export function detail(operator, found, finding, choose) {
  const tabs = found.map((each) => html(`button.tab.${tone(each)}`, {
    "data-key": `input-${each.id}`,
    "aria-pressed": each === finding,
    click: () => choose(each.id),
  }, `${each.side ? `${each.side}: ` : ""}${each.count} ${noun(each)}`));
  const flow = [
    operator.kind !== "source" && operator.taken && `${operator.taken} in`,
    operator.kind !== "sink" && operator.given && `${operator.given} out`,
  ].filter(Boolean).join(", ") || null;
  return [
    html("header", {},
      html("h2.operator", {}, operator.name),
      html("span.quiet", {}, [operator.kind, ...ifAny(operator.location)].join(", ")),
      finding && marker(finding.marker),
      html("span.buttons", {}, tabs.length > 1 ? tabs : [])),
    html("dl.facts", {},
      finding && [
        fact("Looks for", [finding.predicate, ...ifAny(finding.narrowedBy && `where ${
          finding.narrowedBy}`)]),
        fact("Empty", ifAny(finding.emptyBecause)),
        fact("Not checked", finding.ignored),
        fact("Suggested fix", finding.fix),
        fact("Gaps", finding.gaps),
      ],
      fact("Keeps", finding?.fix.length ? [] : ifAny(operator.keeps)),
      fact("Unwatched", ifAny(operator.mayDrop && `may drop ${operator.mayDrop}`)),
      fact("Emits", finding ? [] : [
        operator.attributes.map(({ label, type }) => `${label} ${type}`).join(", ")]),
      fact("In all", ifAny(flow)),
      fact("Watermark", [operator.watermark ?? "none yet"])),
  ];
}
