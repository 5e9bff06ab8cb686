// Points the project's own copy of Claude Code at a stand-in API, with a dummy key and none of this machine's settings.
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { PATH, person } from "./command.ts";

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
  for (const [path, content] of Object.entries(files)) {
    const file = join(folder, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  }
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
