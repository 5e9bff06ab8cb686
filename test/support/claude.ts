// Points the project's own copy of Claude Code at a stand-in API, with a dummy key and none of this machine's settings.
import { spawnSync } from "node:child_process";
import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { PATH, person, ROOT, scratch } from "./command.ts";
import { write } from "./repository.ts";
import { standIn, submitReading } from "./stand-in.ts";
import { party } from "./talk.ts";

export const DUMMY_KEY = "dummy-key-for-the-stand-in";

/** What to add to a `person()`'s environment. Claude Code keeps its config in `.claude` under that person's HOME. */
export function claudeEnv(api) {
  return {
    ANTHROPIC_BASE_URL: api.url,
    ANTHROPIC_API_KEY: DUMMY_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_MAX_RETRIES: "2",
    // Whatever Claude Code would send elsewhere stops at the stand-in, which lists it in `api.strays`.
    HTTPS_PROXY: api.url,
    NO_PROXY: "127.0.0.1,localhost",
  };
}

/** A person whose Claude Code talks to `api`. A variable set to undefined is left out. */
export function claudePerson(name, api, env = {}) {
  return person(name, { ...claudeEnv(api), ...env });
}

/** Writes files under a folder, by relative path. What is not a string is written as JSON. */
export function writeFiles(folder, files) {
  const asText = ([path, content]) => [path, typeof content === "string" ? content : JSON.stringify(content)];
  write(folder, Object.fromEntries(Object.entries(files).map(asText)));
}

export const isReading = (request) => request.tools.includes("mcp__seshi__submit_reading");

/**
 * A `party()` for `--agent claude`, with a stand-in of their own as `api`. Set `model` and `reader` to handlers for
 * its move requests and its readings, which `moves()` and `readings()` list.
 */
export async function claudeParty(name, model, env = {}) {
  const api = await standIn((request) => (isReading(request) ? me.reader : me.model)(request));
  const me = Object.assign(await party(name, { ...claudeEnv(api), ...env }), { api, model });
  me.reader = () => submitReading();
  me.moves = () => api.requests.filter((request) => !isReading(request));
  me.readings = () => api.requests.filter(isReading);
  return me;
}

/** A PATH on which `claude` is this shell script, with the real one in `$real`. */
export function pathWithClaude(script) {
  const bin = write(scratch(), {
    claude: `#!/bin/bash\nreal="${join(ROOT, "node_modules/.bin/claude")}"\n${script}\n`,
  });
  chmodSync(join(bin, "claude"), 0o755);
  return `${bin}:${PATH}`;
}

/** A PATH with no claude on it, or anything else but node. */
export function barePath() {
  const bin = scratch();
  symlinkSync(process.execPath, join(bin, "node"));
  return bin;
}

/** The Claude Code processes that a running command has started. */
export function claudesOf({ child }) {
  const table = spawnSync("ps", ["-A", "-o", "pid=,ppid=,comm="], { encoding: "utf8" }).stdout;
  const rows = table.split("\n").map((line) => line.trim().split(/\s+/));
  return rows
    .filter(([, parent, name]) => Number(parent) === child.pid && /claude/.test(name))
    .map(([pid]) => Number(pid));
}

/** Gives this process a person's environment and no other, for tests that call an agent's module directly. */
export function become(me) {
  for (const name of Object.keys(process.env)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ PATH, ...me.env })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** An agent made by `make(launch)`, with everything that it reports kept in `seen`. */
export function drive(make, fields = {}) {
  const seen = { usage: [], notices: [], started: [], running: new Set() };
  const agent = make({
    rules: "The standing rules.",
    moveSchema: { type: "object", properties: { headline: { type: "string" } } },
    powers: { folder: null, edit: false, skills: null },
    onUsage: (usage) => seen.usage.push(usage),
    onNotice: (text) => seen.notices.push(text),
    onProcess(pid, running) {
      if (running) seen.started.push(pid);
      seen.running[running ? "add" : "delete"](pid);
    },
    ...fields,
  });
  onTestFinished(() => agent.stop());
  const turn = (prompt, signal = new AbortController().signal) =>
    agent.reply({ type: "turn", prompt, view: {} }, signal);
  return { agent, seen, turn };
}

/** Whether a process is running. One that has ended and only waits to be collected is not. */
export function alive(pid) {
  return /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim());
}
