// The page against real jobs. Tests go on from where the one before left the first page.

import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  IS_FIREFOX, ask, faintTexts, idOn, launch, open, photograph, tabTo, until,
} from "./browser.js";
import {
  erebus, runCase, scratch, serve, startJava, startSmartGrid, stop, stopAll,
} from "./processes.js";

const [GRID, TANGLE] = [join(scratch, "grid"), join(scratch, "tangle")];
const QUESTION = "house = 14 AND plug = 1 AND plugUsage < 30";
const MARKUP = "</script><img src=x onerror=alert(1)>\\u{1b}[2J\\u{202e}";
const complaints = [];
let browser, page, url, tangle;

const job = async () => JSON.parse(await erebus(GRID, "jobs", "--format", "json"))[0];
const number = (text) => Number(/[\d,]+/.exec(text)[0].replaceAll(",", ""));
const squeezed = (text) => text.replace(/\s/g, "");
const textOf = (page, selector) => page.locator(selector).textContent();

before(async () => {
  [browser, { url }] = await Promise.all([launch(), serve(GRID)]);
  page = await open(browser, url, complaints);
});
afterEach(() => assert.deepEqual(complaints.splice(0), []));
after(() => Promise.all([browser?.close(), stopAll()]));

test("it waits for a job, and shows the graph of one that starts", async () => {
  await page.getByText("Waiting for a job").waitFor();
  await photograph(page, "no-job");
  startSmartGrid(GRID);
  tangle = startJava("Tangle", TANGLE).then((job) => once(job, "exit"));
  await page.locator(".node", { hasText: "F3" }).getByText("2013-").waitFor();
  await until("10 minutes had passed", async () =>
    (await job()).newest_event > Date.parse("2013-08-31T21:10Z"));
  await photograph(page, "unasked");
});

test("names are completed, and an error is shown at its place", async () => {
  await page.keyboard.type("plugu");
  assert.deepEqual(await page.getByRole("listbox").getByRole("option").allTextContents(),
    ["plugUsagelong"]);
  await photograph(page, "completion");
  await page.keyboard.press("Tab");
  await page.keyboard.type(" < 30 AND 'é😀' <> '' AND huose = 14\n");
  assert.equal(await textOf(page, "#fault mark"), "huose");
  assert.match(await textOf(page, "#fault"), /did you mean house/);
  const selected = await page.locator("#predicate").evaluate((box) =>
    [box.value.slice(0, 9), box.value.slice(box.selectionStart, box.selectionEnd)]);
  assert.deepEqual(selected, ["plugUsage", "huose"]);
  await photograph(page, "error");

  await page.fill("[name=from]", "teatime");
  await page.keyboard.press("Enter");
  await page.locator("[name=from][aria-invalid=true]").waitFor();
  await page.fill("[name=from]", "");
});

test("the keyboard alone asks, and the words are the command's", async () => {
  const held = new Promise((resolve) => page.route("**/ask", resolve, { times: 1 }));
  await page.fill("[name=to]", "2013-08-31 21:10");
  await page.locator("#zoom-fit").focus();
  await page.keyboard.press("/");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type(`${QUESTION} AND diff > 40\n`);
  await page.getByText("Waiting for every subtask").waitFor();
  await photograph(page, "loading");
  await (await held).continue();
  await page.locator(".verdict.missing").waitFor();

  await page.locator(".live").waitFor({ state: "detached" });
  await page.locator("#tuples tbody").waitFor();
  const words = await page.evaluate(() => {
    const copy = document.querySelector("#findings").cloneNode(true);
    copy.querySelector(".at").remove();
    copy.querySelectorAll("article:has(.what)").forEach((each) =>
      each.querySelector(".what").after(each.querySelector(".marker")));
    const verdict = document.querySelectorAll("#verdict :is(.word, .wording)");
    return Array.from(verdict, (each) => each.textContent).join("") + copy.textContent;
  });
  assert.equal(squeezed(words), squeezed(await erebus(GRID, "show", idOn(page))));
  await photograph(page, "light");
});

test("the keyboard alone walks the graph, turns pages and opens provenance", async () => {
  await tabTo(page, ".node");
  const focused = () => textOf(page, ":focus .name");
  for (let presses = 0; presses < 9; presses++) await page.keyboard.press("ArrowRight");
  assert.equal(await focused(), "K");
  for (let presses = 0; presses < 3; presses++) await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("ArrowUp");
  assert.equal(await focused(), "F3");
  await page.keyboard.press("Enter");
  assert.match(await textOf(page, "#detail"),
    /^F3.*Looks for.*house = 14.*Suggested fix.*usage > 0.5/);

  await tabTo(page, ".dropped .track");
  await page.keyboard.press("ArrowRight");
  assert.match(await textOf(page, "#readout"), /\d dropped, 2013-08-31 21:0.* to /);

  await tabTo(page, "[data-key=Next]");
  await page.keyboard.press("Enter");
  assert.match(await textOf(page, ".range"), /^11–/);
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Enter");
  assert.match(await textOf(page, "dialog h3"), /^From 1 record of S/);
  await photograph(page, "provenance");
  await page.keyboard.press("Escape");
  await page.locator("#tuples button:focus").waitFor();
});

test("it is dark where the system is", { skip: IS_FIREFOX }, async () => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.ok(number(light) > 200 && number(await background()) < 50);
  await photograph(page, "dark");
  await page.emulateMedia({ colorScheme: "light" });
});

test("it fits a narrow window", async () => {
  const narrow = await open(browser, page.url(), complaints, {
    viewport: { width: 360, height: 740 },
  });
  await narrow.locator("#tuples tbody").waitFor();
  const overflow = await narrow.locator("html").evaluate((it) => it.scrollWidth - it.clientWidth);
  assert.equal(overflow, 0);
  await photograph(narrow, "narrow");
  await narrow.close();
});

test("it follows live, shades a pause, and lets go of a question that is left", async () => {
  const live = await open(browser, url, complaints);
  await ask(live, "house = 14 AND diff > 400", { follow: true });
  await live.locator(".verdict.waiting .live").waitFor();
  const dropped = async () =>
    number(await live.locator(".node", { hasText: "F1" }).locator("b").textContent());
  const first = await dropped();
  await until("more were dropped", async () => await dropped() > first);

  assert.doesNotMatch(await textOf(live, "#findings"), /--follow/);
  const track = live.locator(".lane", { hasText: "F1" }).locator(".track");
  await until("there were two bars", async () => await track.locator(".bar").count() > 1);
  await track.press("ArrowRight");
  const then = await dropped();
  await until("it was drawn again", async () => await dropped() > then);
  await live.keyboard.press("ArrowRight");
  assert.equal(await track.locator(".bar + .bar.current").count(), 1);

  await erebus(GRID, "pause");
  await erebus(GRID, "resume");
  await live.locator(".track .gap[title^='recording was paused']").first().waitFor();
  await photograph(live, "live");

  const id = idOn(live);
  assert.ok((await job()).active.includes(id));
  await live.goto("about:blank");
  await until("it was withdrawn", async () => (await job()).active.length === 0);
  await live.close();
});

test("an earlier question opens again", async () => {
  await page.getByRole("button", { name: "Earlier questions" }).click();
  await page.locator("#earlier button", { hasText: "diff > 400" }).click();
  await page.locator(".headline", { hasText: "diff > 400" }).waitFor();
  assert.equal(await page.inputValue("#predicate"), "house = 14 AND diff > 400");
  await photograph(page, "earlier");
  await page.goBack();
  await page.locator(".verdict.missing").waitFor();
  assert.equal(await page.inputValue("#predicate"), `${QUESTION} AND diff > 40`);
});

test("a question keeps its zone, and is withdrawn when the server is stopped", async () => {
  const served = await serve(GRID);
  const tab = await open(browser, served.url, complaints);
  await tab.fill("[name=tz]", "Asia/Tokyo");
  await ask(tab, "house = 14 AND diff > 500", { follow: true });
  const id = idOn(tab);
  const other = await open(browser, tab.url(), complaints);
  await until("it was filled in", async () => await other.inputValue("[name=tz]") === "Asia/Tokyo");
  assert.ok((await job()).active.includes(id));
  served.server.kill("SIGTERM");
  await once(served.server, "exit");
  assert.ok(!(await job()).active.includes(id));
  await Promise.all([tab.close(), other.close()]);
});

test("a report opens from a file with no network, and has its provenance", async () => {
  const file = join(scratch, "report.html");
  writeFileSync(file, await erebus(GRID, "ask", `${QUESTION} AND diff > 40`,
    "--to", "2013-08-31 21:05", "--why", "--format", "html"));
  const report = await open(browser, pathToFileURL(file).href, complaints, { offline: true });
  await report.locator(".verdict.missing").waitFor();
  assert.match(await textOf(report, "#colophon"), /up to 100 records for each input/);
  await report.locator(".node", { hasText: "F3" }).click();
  await photograph(report, "report");
  await report.getByRole("button", { name: "Sources" }).first().click();
  assert.match(await textOf(report, "dialog h3"), /^From 1 record of S/);
  await report.close();
});

/** The job's text is whole and is text, and the timeline counts more than was kept. */
async function checkTangle(page, kept) {
  await page.locator(".node", { hasText: "onerror" }).click();
  assert.equal(await textOf(page, ".operator"), MARKUP);
  await page.locator("#tuples tbody").waitFor();
  const cells = await page.locator("#tuples tbody tr").first().locator("td").allTextContents();
  assert.deepEqual(cells,
    ["2024-05-06 12:00", "9223372036854775807", "0", `'${MARKUP}'`, "filtered"]);
  assert.equal(await textOf(page, ".range"), `1–10 of ${kept} kept, of 2,500 counted`);
  assert.equal(await textOf(page, "#job strong"), "<b>Tangle</b>");
  assert.equal(await page.locator("img").count(), 0);
  const bars = await page.locator(".lane", { hasText: "onerror" }).locator(".bar")
    .evaluateAll((bars) => bars.map((bar) => bar.dataset.count));
  assert.deepEqual(bars.map(number), [...Array(83).fill(30), 10]);
}

test("fifty operators stay readable, and a job's text stays text", async () => {
  assert.deepEqual(await tangle, [0, null]);
  const served = await serve(TANGLE);
  const big = await open(browser, served.url, complaints);
  await big.fill("#predicate", "size < 2530");
  await big.click("#ask");
  await big.locator("#of:focus[aria-invalid=true]").waitFor();
  assert.match(await textOf(big, "#fault"), /any of the sinks.*choose one in Results of$/);
  await big.selectOption("#of", "Out");
  await ask(big, "size < 2530");
  const boxes = await big.locator(".node").evaluateAll((nodes) =>
    nodes.map((node) => node.getBoundingClientRect().toJSON()));
  assert.ok(boxes.length >= 50 && boxes.every(({ width }) => width > 110));
  const overlap = (a, b) =>
    a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  assert.ok(!boxes.some((a) => boxes.some((b) => overlap(a, b))));
  assert.match(await textOf(big, ".node.blind"), /^Audit.*may drop/);
  assert.match(await textOf(big, ".node[title=Log]"), /^Logsink[\d,]+ in/);
  await checkTangle(big, "1,000");
  await photograph(big, "fifty");

  await stop(served.server);
  await big.getByText("erebus ui does not answer").waitFor();
  await big.click("#zoom-fit");
  assert.ok(await big.locator("#graph").evaluate((all) => all.scrollHeight <= all.clientHeight));
  await photograph(big, "offline");
  await big.close();

  const file = join(scratch, "tangle.html");
  writeFileSync(file, await erebus(TANGLE, "show", "--format", "html"));
  const report = await open(browser, pathToFileURL(file).href, complaints, { offline: true });
  await checkTangle(report, "100");
  await report.close();
});

test("a pattern's stages are drawn, with the matches that died at each", async () => {
  const channel = join(scratch, "pattern");
  await runCase("fire", channel);
  const tab = await open(browser, (await serve(channel)).url, complaints);
  await tab.fill("#predicate", "area = 'south'");
  await tab.click("#ask");
  await tab.locator(".stages").waitFor();
  assert.deepEqual(await tab.locator(".stages li").allTextContents(),
    ["smoke1 reached", "heat1 reached1 died"]);
  assert.deepEqual(await faintTexts(tab), []);
  await photograph(tab, "pattern");
});

test("a key's counts are exact, and the page leads on to the job's newest run", async () => {
  const channel = join(scratch, "again");
  await runCase("enrichment", channel);
  const tab = await open(browser, (await serve(channel)).url, complaints);
  await tab.click("#show-more");
  await tab.fill("[name=key]", "4");
  await tab.selectOption("#of", "Enrich");
  await tab.click("#ask");
  await tab.locator("#tuples tbody").waitFor();
  assert.match(await textOf(tab, "#detail"), /right: 0 for the key.*Looks forkey = 4/);
  assert.match(await textOf(tab, ".story .turn .heading"), /id=4/);
  assert.match(await textOf(tab, ".story .decides"), / was null \(KeyCases\.java:\d+\)/);
  assert.deepEqual(await faintTexts(tab), []);
  await photograph(tab, "key");

  const first = new URLSearchParams(new URL(tab.url()).hash.slice(1)).get("run");
  const earlier = tab.url();
  await runCase("enrichment", channel);
  await tab.getByText("not the job's newest run").waitFor();
  await photograph(tab, "newer");
  await tab.getByRole("button", { name: "Go to the newest" }).click();
  await tab.locator("#newer p").waitFor({ state: "detached" });
  await tab.locator(".headline", { hasText: "key 4" }).waitFor();
  assert.ok(!tab.url().includes(first));
  assert.equal(await tab.inputValue("#of"), "Enrich");

  rmSync(join(channel, first), { recursive: true });
  const stale = await open(browser, earlier, complaints);
  await stale.getByRole("button", { name: "Open the newest run" }).click();
  await stale.locator(".node", { hasText: "Enrich" }).waitFor();
  await Promise.all([tab.close(), stale.close()]);
});

/** Always to our own server on loopback, whatever the headers say. */
async function status(url, headers, method = "POST") {
  const all = { "content-type": "application/json", ...headers };
  const sent = request(url, { method, headers: all }).end(method === "POST" ? "{}" : undefined);
  const [response] = await once(sent, "response");
  return response.resume().statusCode;
}

test("a record is followed by its id, and found by its value", async () => {
  const channel = join(scratch, "parcels");
  await runCase("json-parser", channel);
  const parcels = await open(browser, (await serve(channel)).url, complaints);
  await parcels.setViewportSize({ width: 360, height: 800 });
  await parcels.locator("#askable", { hasText: "parcelId, depot, grams" }).waitFor();

  await parcels.click("#ask");
  await parcels.locator("#predicate[aria-invalid=true]").waitFor();
  await parcels.fill("#predicate", "parXXId = 'P-1042'");
  await parcels.locator("#predicate").evaluate((box) => box.setSelectionRange(3, 3));
  await parcels.keyboard.type("c");
  await parcels.keyboard.press("Tab");
  assert.equal(await parcels.inputValue("#predicate"), "parcelId = 'P-1042'");
  await parcels.fill("[name=from]", "today");
  await parcels.fill("[name=to]", "yesterday");
  await parcels.click("#ask");
  await parcels.locator("[name=to][aria-invalid=true]").waitFor();
  await parcels.fill("[name=from]", "");
  await parcels.fill("[name=to]", "");

  await parcels.click("#ask");
  await parcels.locator("#verdict .because", { hasText: "Parse dropped 1 record" }).waitFor();
  assert.equal(await textOf(parcels, ".node.cause .name"), "Parse");
  assert.doesNotMatch(await textOf(parcels, "#findings"), /--[a-z]/);
  await parcels.click("#show-earlier");
  await parcels.locator("#earlier li", { hasText: /missing.*any time/ }).waitFor();
  await parcels.fill("#predicate", "P-1045");
  await parcels.click("#find");
  await parcels.locator("#found article", { hasText: /Real.*P-1045/ }).waitFor();
  await photograph(parcels, "found");
  assert.deepEqual(await faintTexts(parcels), []);
  if (!IS_FIREFOX) {
    await parcels.emulateMedia({ colorScheme: "dark" });
    assert.deepEqual(await faintTexts(parcels), []);
  }

  // No answer comes until the typing is done. A look that the page has given up cannot go on.
  let finishTyping;
  const typed = new Promise((resolve) => (finishTyping = resolve));
  await parcels.route("**/look", (look) => typed.then(() => look.continue()).catch(() => {}));
  await parcels.goto(`${parcels.url().replace(/id=[^&]*/, "")}`);
  await parcels.locator("#verdict .unasked").waitFor();
  await parcels.goBack();
  await parcels.locator("body.asking").waitFor();
  await parcels.fill("#predicate", "still typing");
  finishTyping();
  await parcels.locator("#verdict .because").waitFor();
  assert.equal(await parcels.inputValue("#predicate"), "still typing");
  await parcels.close();
});

test("Host and Origin are checked", async () => {
  const [{ origin, port }, overview] = [new URL(url), url.replace("?", "overview?")];
  assert.equal(await status(overview, { origin }), 200);
  assert.equal(await status(overview, {}), 403);
  assert.equal(await status(overview, { origin: "null" }), 403);
  assert.equal(await status(overview, { origin: "http://127.0.0.1:1" }), 403);
  const rebound = `localhost.example:${port}`;
  assert.equal(await status(overview, { host: rebound, origin: `http://${rebound}` }), 403);
  assert.equal(await status(url, { host: rebound }, "GET"), 403);
  assert.equal(await status(url, { host: `localhost:${port}` }, "GET"), 200);
});

test("a page of another origin can neither ask nor frame it", async (t) => {
  const site = createServer((_, response) => response.end("<!doctype html>"));
  await once(site.listen(0, "127.0.0.1"), "listening");
  const other = await browser.newPage();
  t.after(() => other.close().then(() => site.close()));
  await other.goto(`http://127.0.0.1:${site.address().port}/`);
  const latest = async () => JSON.parse(await erebus(GRID, "show", "--format", "json")).id;
  const [earlier, { run }] = [await latest(), await job()];
  const body = JSON.stringify({ run, predicate: "house = 1", follow: false });
  const outcomes = await other.evaluate(async ([url, body]) => {
    const post = { method: "POST", body, headers: { "content-type": "application/json" } };
    const frame = document.body.appendChild(document.createElement("iframe"));
    await new Promise((onload) => Object.assign(frame, { onload, src: url }));
    const sent = ["cors", "no-cors"].map((mode) =>
      fetch(url.replace("?", "ask?"), { ...post, mode }));
    return (await Promise.allSettled(sent)).map(({ status }) => status);
  }, [url, body]);
  assert.deepEqual(outcomes, ["rejected", "rejected"]);
  assert.equal(await other.frames()[1].locator("#form").count(), 0);
  assert.equal(await latest(), earlier);
});

test("nothing is served without the token, whether it is random or given", async () => {
  const given = await serve(GRID, { EREBUS_UI_TOKEN: "a-token-for-this-test" });
  assert.ok(given.url.endsWith("/?token=a-token-for-this-test"));
  for (const { origin, searchParams } of [new URL(url), new URL(given.url)]) {
    const authorization = `Bearer ${searchParams.get("token")}x`;
    const bare = await fetch(origin);
    assert.deepEqual([bare.status, bare.headers.get("erebus-key")], [401, null]);
    for (const route of ["overview", "ask", "look"]) {
      assert.equal(await status(`${origin}/${route}`, { origin }), 401);
      assert.equal(await status(`${origin}/${route}`, { origin, authorization }), 401);
    }
  }
  const guarded = await open(browser, given.url, complaints);
  await guarded.locator(".node", { hasText: "F3" }).waitFor();
});
