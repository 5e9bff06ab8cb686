// A person who makes their own moves, through `seshi answer`.
import { dirname } from "node:path";
import { expect } from "vitest";
import { party } from "./talk.ts";

export const NO_AGENT = ["--agent", "none"];

/** Op names, field names and JSON, which such a person must never be shown. */
export const JARGON = /\b(ops?|[a-z]+_[a-z]+|digest|headline|trigger|undefined|null|the starter|the joiner)\b|[{}]/i;

/** Answers the next questions of a move, in order, and returns the last one that was answered. */
export async function answers(me, ...given) {
  let ask = null;
  for (const each of given) ask = await me.answer("move", each);
  return ask;
}

/** Someone with no Claude Code at all. */
export function withoutClaude(name) {
  return party(name, { PATH: dirname(process.execPath) });
}

export function expectPlainWords({ running }) {
  const asks = running.all("ask").filter(({ kind }) => kind === "move");
  expect(asks.length).toBeGreaterThan(0);
  for (const { text, options } of asks)
    expect([text, ...options.map(({ label }) => label)].join("\n")).not.toMatch(JARGON);
}
