// Headless Chromium, whose screenshots go to build/page at the project's root. Or else Firefox.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium, firefox } from "playwright-core";

const PATIENCE_MILLIS = 90_000;

/** In Firefox, Playwright cannot emulate a colour scheme, and its screenshots breach our policy. */
export const IS_FIREFOX = process.env.BROWSER === "firefox";

function find(...names) {
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) =>
    names.map((name) => join(folder, name)));
  return candidates.find(existsSync) ?? assert.fail(`there is no ${names[0]} on PATH`);
}

export function launch() {
  if (IS_FIREFOX) {
    // This channel drives Mozilla's own build, which lacks a command that Playwright 1.65 sends.
    const executablePath = find("firefox", "firefox-esr");
    return firefox.launch({ channel: "moz-firefox", executablePath });
  }
  const executablePath =
    process.env.CHROMIUM ?? find("chromium", "chromium-browser", "google-chrome");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** `complaints` gathers exceptions, alerts, breaches of the policy and requests to other places. */
export async function open(browser, url, complaints, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 1000 }, ...options });
  page.setDefaultTimeout(PATIENCE_MILLIS);
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("dialog", (dialog) => complaints.push(`alert: ${dialog.message()}`));
  page.on("console", (message) => {
    const isOfRequest = message.text().startsWith("Failed to load resource");
    if (message.type() === "error" && !isOfRequest) complaints.push(message.text());
  });
  const home = url.startsWith("file:") ? url : new URL("/", url).href;
  page.on("request", (request) => {
    if (!request.url().startsWith(home) && !request.url().startsWith("data:")) {
      complaints.push(`request: ${request.url()}`);
    }
  });
  await page.goto(url);
  return page;
}

export async function photograph(page, name) {
  if (IS_FIREFOX) return;
  const path = fileURLToPath(new URL(`../../../../build/page/${name}.png`, import.meta.url));
  await page.screenshot({ path, fullPage: true });
}

export async function until(what, test) {
  const deadline = Date.now() + PATIENCE_MILLIS;
  while (!await test()) {
    assert.ok(Date.now() < deadline, `it never came about that ${what}`);
    await sleep(200);
  }
}

/** Goes backwards to what lies before the focus, since Firefox leaves the page at its end. */
export async function tabTo(page, selector) {
  const isBehind = await page.locator(selector).last().evaluate((target) =>
    document.activeElement.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_PRECEDING);
  for (let presses = 0; presses < 80; presses++) {
    await page.keyboard.press(isBehind ? "Shift+Tab" : "Tab");
    if (await page.locator(":focus").and(page.locator(selector)).count()) return;
  }
  assert.fail(`Tab does not reach ${selector}`);
}

/** That of the question which the page has open. */
export const idOn = (page) => new URLSearchParams(new URL(page.url()).hash.slice(1)).get("id");

export async function ask(page, predicate, { follow = false } = {}) {
  const earlier = idOn(page);
  await page.fill("#predicate", predicate);
  await page.setChecked("[name=follow]", follow);
  await page.click("#ask");
  await until("it was answered", async () => idOn(page) !== earlier
    && (await page.locator(".headline").allTextContents()).join().includes(predicate));
}

/** The texts on a page whose contrast with what lies behind them is under 4.5 to 1. */
export const faintTexts = (page) => page.evaluate(() => {
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (const colour of colours) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [red, green, blue] = Array.from(canvas.getImageData(0, 0, 1, 1).data, (byte) =>
      (byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const behind = (element) =>
    (element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : []);
  const isFaint = (element) => {
    const colour = getComputedStyle(element, element.placeholder ? "::placeholder" : null).color;
    const both = [behind(element), [...behind(element), colour]].map(luminance);
    return (Math.max(...both) + 0.05) / (Math.min(...both) + 0.05) < 4.5;
  };
  const hasText = (element) => element.placeholder
    || [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  return [...document.querySelectorAll("body *")]
    .filter((element) => element.checkVisibility() && hasText(element) && isFaint(element))
    .map((element) => `${element.className}: ${element.textContent}`);
});
