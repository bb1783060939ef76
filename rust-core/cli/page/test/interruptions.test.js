// Whatever comes between the page and its job, a verdict is brought up to date or is marked as old.

import assert from "node:assert/strict";
import { once } from "node:events";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { ask, idOn, launch, open, photograph, until } from "./browser.js";
import { erebus, scratch, serve, startJava, stopAll } from "./processes.js";

const [CHANNEL, STEP] = [join(scratch, "channel"), join(scratch, "step")];
const OFFLINE = "erebus ui does not answer";
const complaints = [];
let browser, job, served, page;

const stepTo = (step) => writeFileSync(STEP, "x".repeat(step));
const status = async () => JSON.parse(await erebus(CHANNEL, "jobs", "--format", "json"))[0];
const minute = (step) => `2024-05-06 12:${String(step).padStart(2, "0")}`;
const shows = (tab, verdict) => tab.locator(`.verdict.${verdict}`).waitFor();

/** Asks for a step that the job has yet to take, in a range that is ahead of its watermark. */
async function follow(tab, step) {
  await tab.fill("[name=from]", minute(step));
  await tab.fill("[name=to]", minute(step + 1));
  await ask(tab, `value = ${step}`, { follow: true });
  await tab.locator(".verdict.waiting .live").waitFor();
}

async function takeStep(step) {
  stepTo(step);
  await until("the job had taken the step", async () =>
    (await status()).newest_event >= Date.parse(`${minute(step)}Z`));
}

const withdrawal = (id) => until("it was withdrawn", async () =>
  !(await status()).active.some((active) => active.endsWith(id)));

async function reopen(tab, predicate) {
  if (await tab.locator("#earlier").isHidden()) await tab.click("#show-earlier");
  await tab.locator("#earlier button", { hasText: predicate }).click();
  await tab.locator(".headline", { hasText: predicate }).waitFor();
}

before(async () => {
  stepTo(0);
  [browser, served, job] =
    await Promise.all([launch(), serve(CHANNEL), startJava("Stepping", CHANNEL, STEP)]);
  page = await open(browser, served.url, complaints);
  await page.locator(".node", { hasText: "Started" }).getByText("2024-").waitFor();
});
afterEach(() => assert.deepEqual(complaints.splice(0), []));
after(() => Promise.all([browser?.close(), stopAll()]));

for (const [step, signal] of [[1, "SIGINT"], [2, "SIGKILL"]]) {
  test(`an open page reaches MET after ${signal} and a restart of the server`, async () => {
    await follow(page, step);
    const [id, earlier] = [idOn(page), new URL(served.url)];
    served.server.kill(signal);
    await once(served.server, "exit");
    await shows(page, "outdated");
    await photograph(page, "outdated");
    await page.click("#ask");
    await page.locator("#fault", { hasText: OFFLINE }).waitFor();

    served = await serve(CHANNEL, {}, earlier.port);
    await page.locator(".verdict.waiting .live").waitFor();
    await page.getByText(OFFLINE).first().waitFor({ state: "detached" });
    stepTo(step);
    await shows(page, "met");
    assert.equal(idOn(page), id);

    assert.equal(new URL(page.url()).search, new URL(served.url).search);
    assert.equal((await fetch(earlier)).status, 401);
    assert.equal(statSync(join(scratch, "erebus/ui-key")).mode & 0o777, 0o600);
  });
}

test("it reaches MET after the job's JVM has been stopped until it counted as silent", async () => {
  await follow(page, 3);
  job.kill("SIGSTOP");
  await page.locator("#job .silent").waitFor();
  await shows(page, "unknown");
  assert.match(await page.locator("#verdict .because").textContent(), /stopped answering/);
  job.kill("SIGCONT");
  await page.locator(".verdict.waiting .live").waitFor();
  stepTo(3);
  await shows(page, "met");
});

test("a server that hangs is noticed, and the page goes on when it does", async () => {
  await follow(page, 4);
  served.server.kill("SIGSTOP");
  await page.getByText(OFFLINE).waitFor();
  assert.match(await page.locator(".verdict.outdated").textContent(), /^OUT OF DATE/);
  stepTo(4);
  served.server.kill("SIGCONT");
  await shows(page, "met");
  await page.getByText(OFFLINE).waitFor({ state: "detached" });
});

test("questions that were left reach MET when they are opened again", async () => {
  const ids = [];
  for (const step of [5, 6, 7]) {
    await follow(page, step);
    ids.push(idOn(page));
  }
  await page.fill("[name=from]", "");
  await page.fill("[name=to]", "");
  await ask(page, "value > 4");
  await page.locator(".verdict.missing .snapshot").waitFor();
  ids.push(idOn(page));
  await ask(page, "value < 0");
  await Promise.all(ids.map(withdrawal));

  // One result comes before its question is opened, one after, and one before the job ends.
  await takeStep(5);
  for (const predicate of ["value > 4", "value = 5"]) {
    await reopen(page, predicate);
    assert.equal(await page.locator(".verdict .word").textContent(), "MET");
  }

  await reopen(page, "value = 6");
  await page.locator(".verdict.waiting .live").waitFor();
  stepTo(6);
  await shows(page, "met");

  await takeStep(7);
  job.stdin.end();
  await once(job, "exit");
  await reopen(page, "value = 7");
  assert.equal(await page.locator(".verdict .word").textContent(), "MET");
});
