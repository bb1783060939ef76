// The page as a file, with one answer in it.

import { byId, html, redraw } from "#dom";
import { View } from "#view";
import { verdict } from "#words";

/** @param {ReportData} data */
export function showReport({ job, answer, tables, tuplesPerInput, without, writtenAt }) {
  const hasWhy = Object.values(tables).some(({ rows }) => rows.some(({ why }) => why));
  redraw(byId("verdict"), null, () =>
    [...verdict(answer, null), without && html("pre.card.without", {}, without)]);
  new View().show(job, answer, {
    tuples: async (input) => tables[input],
    why: async (_input, _tuples, { why }) =>
      why ?? Promise.reject({ message: "this record's provenance is not recorded" }),
    lacksWhy: hasWhy ? null : "A report made with --why has each record's sources.",
  });
  byId("job").append(html("span.quiet", {}, `as of ${writtenAt} ${job.zone}`));
  byId("colophon").textContent =
    `This report holds up to ${tuplesPerInput} records for each input. `
    + "The counts and the timeline cover all records.";
}
