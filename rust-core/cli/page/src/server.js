// Requests to the `erebus ui` that served this page.

const token = new URLSearchParams(location.search).get("token");
/** The server keeps a question for as long as any tab has it open. */
const tab = crypto.getRandomValues(new Uint32Array(2)).join("-");

/**
 * @param {"overview" | "ask" | "look"} route
 * @param {object} request
 * @param {boolean} keepalive whether to send it even as the page closes
 * @returns {Promise<any>} rejected with a {@link Fault}
 */
export async function post(route, request, keepalive = false) {
  const headers = new Headers({ "content-type": "application/json" });
  if (token) headers.set("authorization", `Bearer ${token}`);
  const offline = () => Promise.reject({
    message: "erebus ui does not answer",
    help: "What is shown may be out of date. This page goes on when it is started again.",
    isOffline: true,
  });
  const body = JSON.stringify({ ...request, tab });
  const response = await fetch(route, { method: "POST", headers, body, keepalive }).catch(offline);
  const text = await response.text().catch(offline);
  const isJson = response.headers.get("content-type") === "application/json";
  const reply = isJson ? JSON.parse(text) : { message: text || response.statusText };
  return response.ok ? reply : Promise.reject(reply);
}

/**
 * One that is settled is not fetched again while the server still has its tuples.
 * @param {{run: string, id: string}} question
 * @param {Answer | null} known
 * @returns {Promise<Answer>}
 */
export async function latest(question, known) {
  const look = (/** @type {string} */ what) => post("look", { ...question, wanted: { what } });
  const isCurrent = known && !known.live && await look("edition") === known.edition;
  return isCurrent ? known : look("answer");
}

/**
 * @param {{run: string, id: string}} question
 * @param {Job} job
 * @returns {Supply}
 */
export function supplyOf(question, job) {
  return {
    tuples: (input) => post("look", { ...question, wanted: { what: "tuples", input } }),
    why: (input, { edition }, { number }) =>
      post("look", { ...question, wanted: { what: "why", input, number, edition } }),
    lacksWhy: job.provenance ? null : "With erebus.provenance=true, a tuple opens its sources.",
  };
}
