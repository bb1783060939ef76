// Results and dropped tuples over event time, a lane for each input.

import { byId, html, styled } from "#dom";
import { noun, tone } from "#words";

const NAMES_LISTED = 8;

/** @param {number} fraction */
const percent = (fraction) => `${fraction * 100}%`;

/**
 * @param {string} selector
 * @param {number} from
 * @param {number} to
 * @param {string} title
 */
const stretch = (selector, from, to, title) =>
  styled(html(selector, { title }), { left: percent(from), width: percent(to - from) });

/** @typedef {{input?: number, bar?: Lane["bars"][number]}} Cursor The bar being read out. */

/**
 * @param {Answer} answer
 * @param {(input: number) => void} choose
 * @param {Cursor} cursor outlives this drawing
 */
export function timeline({ timeline, inputs }, choose, cursor) {
  if (!timeline) return [html("p.quiet", {}, "No record was counted by time.")];
  const lanes = timeline.lanes.map((lane) => ({
    lane, finding: /** @type {Finding} */ (inputs.find(({ id }) => id === lane.input)),
  }));
  const drawn = lanes.filter(({ lane, finding }) =>
    finding.count !== "0" || finding.counts === "results" || lane.gaps.length > 0);
  const isResult = (/** @type {Finding} */ { counts }) => Number(counts === "results");
  drawn.sort((a, b) => isResult(b.finding) - isResult(a.finding));
  const idle = lanes.filter((each) => !drawn.includes(each)).map(({ finding }) => finding);
  /**
   * @param {string} words
   * @param {(finding: Finding) => boolean} belongs
   */
  const listed = (words, belongs) => {
    const names = idle.filter(belongs).map(({ at }) => at);
    return names.length > 0 && ` ${words} ${
      names.length > NAMES_LISTED ? `${names.length} other inputs` : names.join(", ")}.`;
  };
  return [
    html("div.lanes", { "data-key": "lanes" },
      drawn.map(({ lane, finding }) => html(`div.lane.${tone(finding)}`, {},
        html("div.caption", {},
          html("button.link", { "data-key": `name-${lane.input}`, click: () => choose(lane.input) },
            finding.at),
          html("span", {}, `${finding.count} ${noun(finding)}`),
          lane.unplaced.length > 0 && html("span.quiet", {}, `(${lane.unplaced.join(", ")})`),
          lane.bars.length > 0 && html("span.quiet.peak", {}, `peak ${lane.peak}`)),
        track(timeline, lane, finding, cursor))),
      axis(timeline.ticks)),
    html("p.quiet.small", {},
      `A bar counts every matching record in ${timeline.bucket}. Each lane has its own scale.`,
      listed("None at", ({ seenWhole, marker }) => seenWhole && marker !== "running"),
      listed("None so far at", ({ seenWhole, marker }) => seenWhole && marker === "running"),
      listed("Some may have gone unseen at", ({ seenWhole }) => !seenWhole)),
  ];
}

/**
 * A date is given only where it changes.
 * @param {Timeline["ticks"]} ticks
 */
function axis(ticks) {
  const parts = ticks.map(({ label }) => label.split(" "));
  return html("div.axis", {}, ticks.map(({ at }, number) => {
    const [date, time] = parts[number];
    const isNewDate = date !== parts[number - 1]?.[0];
    const tick = html("span", {}, time, time && html("br"), isNewDate && date);
    const shift = percent(at < 0.1 || at > 0.9 ? -at : -0.5);
    return styled(tick, { left: percent(at), translate: shift });
  }));
}

/**
 * The pointer or the arrow keys read a bar out.
 * @param {Timeline} timeline
 * @param {Lane} lane
 * @param {Finding} finding
 * @param {Cursor} cursor
 */
function track({ barWidth, ticks }, lane, finding, cursor) {
  const bars = lane.bars.map(({ at, height, count }) => styled(
    html("i.bar", { "data-count": count }),
    { left: percent(at), width: percent(barWidth), height: percent(height) }));
  const gaps = lane.gaps.map(({ why }) => why).join("; ");
  /** @param {number} number */
  const read = (number) => {
    bars.forEach((bar, at) => bar.classList.toggle("current", at === number));
    const bar = lane.bars[number];
    Object.assign(cursor, { input: lane.input, bar });
    const what = bar && `${bar.count} ${noun(finding, bar.count)}`;
    const text = bar ? `${what}, ${bar.during}` : gaps;
    // It is spoken whenever it is set.
    const line = text && `${finding.at}: ${text}`;
    if (byId("readout").textContent !== line) byId("readout").textContent = line;
  };
  const was = cursor.input === lane.input && cursor.bar;
  if (was) {
    // Bars are joined as the axis grows.
    const same = lane.bars.findIndex(({ during }) => during === was.during);
    read(same >= 0 ? same : lane.bars.findIndex(({ at }) => at + barWidth > was.at));
  }
  const element = html("div.track", {
    tabindex: 0,
    role: "group",
    "aria-label": `${finding.at} over time; arrow keys read the bars. ${gaps}`,
    "data-key": `track-${lane.input}`,
    /** @param {PointerEvent} event */
    pointermove: (event) => {
      const { left, width } = element.getBoundingClientRect();
      const place = (event.clientX - left) / width;
      read(lane.bars.findIndex(({ at }) => at <= place && place < at + barWidth));
    },
    /** @param {KeyboardEvent} event */
    keydown: (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step || event.altKey) return;
      event.preventDefault();
      const current = bars.findIndex((bar) => bar.classList.contains("current"));
      read(Math.min(Math.max(current + step, 0), bars.length - 1));
    },
  },
  ticks.map(({ at }) => styled(html("i.rule"), { left: percent(at) })),
  lane.watermark !== null && stretch("i.ahead", lane.watermark, 1, "Past the watermark"),
  lane.gaps.map(({ from, to, why }) => stretch("i.gap", from, to, why)),
  bars);
  return element;
}
