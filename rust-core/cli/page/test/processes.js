// Starts what `make dist` built: jobs, and the command.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const inProject = (path) => fileURLToPath(new URL(`../../../../${path}`, import.meta.url));
const tool = (name) => (process.env.JAVA_HOME ? join(process.env.JAVA_HOME, "bin", name) : name);
const EREBUS = inProject("dist/bin/erebus");
const QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];
const run = promisify(execFile);
const children = [];

export const scratch = mkdtempSync(join(tmpdir(), "erebus-page-"));

function start(program, args, env) {
  const stdio = ["pipe", "pipe", "inherit"];
  children.push(spawn(program, args, { stdio, env: { ...process.env, ...env } }));
  return children.at(-1);
}

export async function stop(child) {
  if (child.kill("SIGKILL")) await once(child, "exit");
}

export async function stopAll() {
  await Promise.all(children.map(stop));
  rmSync(scratch, { recursive: true });
}

/** Its standard output, whatever the verdict. */
export async function erebus(channel, ...args) {
  const options = { maxBuffer: 1 << 26 };
  const { stdout } = await run(EREBUS, ["--channel", channel, ...args], options).catch((error) =>
    ([1, 3, 4].includes(error.code) ? error : Promise.reject(error)));
  return stdout;
}

export async function serve(channel, env = {}, port = "0") {
  const args = ["ui", "--channel", channel, "--port", port];
  const server = start(EREBUS, args, { XDG_STATE_HOME: scratch, ...env });
  for await (const url of createInterface(server.stdout)) return { server, url };
  throw new Error("erebus ui printed no address");
}

/** It runs for seven minutes, with over two minutes of event time in each second. */
export function startSmartGrid(channel) {
  const args = ["sga", "--minutes", "999", "--houses", "2", "--rate", "2000", "--output", "none",
    "--erebus.provenance", "true", "--erebus.channel", channel];
  start(inProject("scripts/example"), args, { JAVA_OPTS: QUICK_START.join(" ") });
}

export function runCase(name, channel) {
  const env = { ...process.env, JAVA_OPTS: QUICK_START.join(" ") };
  return run(inProject("scripts/example"), ["case", name, `-Derebus.channel=${channel}`], { env });
}

/** Compiles one of the jobs in this folder, and starts it under the launcher. */
export async function startJava(name, channel, ...args) {
  const flink = readFileSync(inProject("build/classpath/flink-2.3"), "utf8").trim();
  const source = fileURLToPath(new URL(`${name}.java`, import.meta.url));
  await run(tool("javac"), ["-proc:none", "-cp", flink, "-d", scratch, source]);
  return start(tool("java"), [`@${inProject("config/flink-jvm.options")}`, ...QUICK_START,
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=off", `-Derebus.channel=${channel}`,
    "-cp", [scratch, inProject("dist/erebus-flink.jar"), flink].join(":"),
    "dev.erebus.Launcher", name, ...args]);
}
