// Requests to the `erebus ui` that served this page.

/** @type {Fault} */
export const OFFLINE = {
  message: "erebus ui does not answer",
  help: "What is shown may be out of date. This page continues when erebus ui is back.",
  isOffline: true,
};

let token = new URLSearchParams(location.search).get("token");
/** @type {string | null} With it, the token of a later start is worked out. See `renewal.rs`. */
let key = null;
/** The server keeps a question for as long as any tab has it open. */
const tab = crypto.getRandomValues(new Uint32Array(2)).join("-");

/**
 * HMAC-SHA-256, in hexadecimal.
 * @param {string} secret
 * @param {string} text
 */
async function sign(secret, text) {
  const utf8 = new TextEncoder();
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const signer = await crypto.subtle.importKey("raw", utf8.encode(secret), hmac, false, ["sign"]);
  const bytes = new Uint8Array(await crypto.subtle.sign("HMAC", signer, utf8.encode(text)));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Sends a request with our token, and again with a new one if the server has been restarted.
 * @param {string} route
 * @param {RequestInit} request
 */
async function send(route, request) {
  const sendWith = (/** @type {string | null} */ given) => fetch(route, {
    ...request,
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${given}` },
  });
  let response = await sendWith(token);
  const salt = response.headers.get("erebus-salt");
  if (salt && key) {
    token = await sign(key, salt);
    history.replaceState(history.state, "", `?token=${token}${location.hash}`);
    response = await sendWith(token);
  }
  key = response.headers.get("erebus-key") ?? key;
  return response;
}

/**
 * @param {"overview" | "ask" | "find" | "look"} route
 * @param {object} request
 * @param {Pick<RequestInit, "keepalive" | "signal">} options
 * @returns {Promise<any>} rejected with a {@link Fault}
 */
export async function post(route, request, options = {}) {
  const offline = () => Promise.reject(OFFLINE);
  const body = JSON.stringify({ ...request, tab });
  const response = await send(route, { ...options, body }).catch(offline);
  const text = await response.text().catch(offline);
  const isJson = response.headers.get("content-type") === "application/json";
  // Any other reply is from a proxy, or from a server that does not take our token.
  const isOffline = response.status === 401 || response.status >= 500;
  const reply = isJson ? JSON.parse(text) : { message: text || response.statusText, isOffline };
  return response.ok ? reply : Promise.reject(reply);
}

/**
 * One that is settled is not fetched again while the server still has its tuples.
 * @param {{run: string, id: string}} question
 * @param {Answer | null} known
 * @param {AbortSignal} signal
 * @returns {Promise<Answer>}
 */
export async function latest(question, known, signal) {
  const look = (/** @type {string} */ what) =>
    post("look", { ...question, wanted: { what } }, { signal });
  const isCurrent = known?.settled && await look("edition") === known.edition;
  return known && isCurrent ? known : look("answer");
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
    lacksWhy: job.provenance
      ? null
      : "With erebus.provenance=true, you can open a record to see its sources.",
  };
}
