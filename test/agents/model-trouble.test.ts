// Trouble with the model pauses one side and asks its person. The other side sees a pause, and never the error.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeParty, claudesOf, DUMMY_KEY, writeFiles } from "../support/claude.ts";
import { hang, httpError, inOrder, submitMove } from "../support/stand-in.ts";
import { accept, agreeable, counter, ending, move, propose, ready, signBoth, talk } from "../support/talk.ts";

const OPENING = submitMove(move(propose("Release", "The release is on 1 March.")));
const CLOSING = submitMove(move(accept("i-1"), ready()));
const ERROR_TEXT = "error-text-for-account-1234";
const failing = (status, type, headers) => () => httpError(status, type, ERROR_TEXT, headers);

/** Ana's model opens, and meets `trouble` on its second turn. */
async function troubled(trouble, env) {
  const ana = await claudeParty("Ana", inOrder(OPENING), env);
  const both = await talk({ ana, start: ["Spring would be best.", "--agent", "claude"] });
  await both.ben.agent.turn();
  ana.model = trouble;
  both.ben.agent.send(move(counter("i-1", "The release is on 1 May.")));
  return both;
}

async function expectPauseThenDeal(both, cause, retry = (ask) => both.ana.run("answer", ask.id, "retry")) {
  const { ana, ben } = both;
  const ask = await ana.asked("agent");
  expect(ask.text.replace(/[\s│]+/g, " ")).toMatch(cause);
  expect(ask.options.map(({ key }) => key)).toEqual(["retry", "end"]);
  await ben.running.next("notice", { kind: "paused" });
  expect(ben.running.all("move")).toHaveLength(2);

  const spent = ana.moves().length;
  ana.model = inOrder(CLOSING);
  await ben.agent.follow(agreeable);
  await retry(ask);
  const record = await signBoth(both);
  expect(ana.moves()[spent].said).toMatch(/Spring would be best.*1 May/s);
  for (const seen of [record, ben.running.stdout, JSON.stringify(ben.agent.heard)]) {
    expect(seen).not.toMatch(cause);
    expect(seen).not.toContain(ERROR_TEXT);
  }
  return spent - 1;
}

test("a model that hangs is stopped at the deadline", async () => {
  const both = await troubled(hang, { SESHI_TURN_SECONDS: "5" });
  expect(await expectPauseThenDeal(both, /no move within 5 seconds/)).toBe(1);
});

test("overload is retried a bounded number of times, with a notice, before the person is asked", async () => {
  const both = await troubled(failing(529, "overloaded_error"));
  expect((await both.ana.running.next("notice", { kind: "agent" })).text).toMatch(/529.*Retry 1 of 2/);
  expect(await expectPauseThenDeal(both, /overloaded/)).toBe(3);
});

test("overload that passes needs nobody", async () => {
  const both = await troubled(inOrder(failing(529, "overloaded_error"), CLOSING));
  await both.ben.agent.follow(agreeable);
  await signBoth(both);
  expect(both.ana.running.all("ask").map(({ kind }) => kind)).toEqual(["sign"]);
});

test("a login that is refused is replaced without leaving the conversation", async () => {
  const both = await troubled(failing(401, "authentication_error"));
  await expectPauseThenDeal(both, /login was refused.*claude auth login/, (ask) => {
    writeFiles(both.ana.folder, { ".claude/settings.json": { env: { ANTHROPIC_API_KEY: "a-newer-dummy-key" } } });
    return both.ana.run("answer", ask.id, "retry");
  });
  expect(both.ana.moves().at(-1).headers["x-api-key"]).toBe("a-newer-dummy-key");
});

test("a logout after the start is an ask, and the person may end there", async () => {
  const ana = await claudeParty("Ana", inOrder(), { ANTHROPIC_API_KEY: undefined });
  const ben = await claudeParty("Ben", inOrder());
  writeFiles(ana.folder, { ".claude/settings.json": { env: { ANTHROPIC_API_KEY: DUMMY_KEY } } });
  const start = ana.begin("start", "A date.", "--listen", "127.0.0.1:0", "--yes", "--agent", "claude");
  const { invite } = await start.next("invite");
  rmSync(join(ana.folder, ".claude/settings.json"));
  ben.begin("join", invite, "--yes");
  expect((await ana.answer("agent", "end")).text).toMatch(/not logged in.*claude auth login/s);
  expect(await ending({ ana, ben }, "unfinished")).not.toMatch(/logged in|login/);
});

test("a usage limit gives its reset time in the person's time zone", async () => {
  const reset = new Date(Date.now() + 86_400_000).setUTCHours(6, 30, 0, 0) / 1000;
  const limit = failing(429, "rate_limit_error", {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-reset": String(reset),
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
  });
  const both = await troubled(limit, {
    ANTHROPIC_API_KEY: undefined,
    CLAUDE_CODE_OAUTH_TOKEN: DUMMY_KEY,
    TZ: "Asia/Tokyo",
  });
  expect(await expectPauseThenDeal(both, /usage limit.*15:30 GMT\+9/)).toBe(1);
});

test("a crash of Claude Code is an ask", async () => {
  const both = await troubled(hang);
  await expect.poll(() => both.ana.moves().length).toBe(2);
  process.kill(claudesOf(both.ana.running)[0], "SIGKILL");
  await expectPauseThenDeal(both, /ended by SIGKILL/);
});

test("an unknown model can be changed as the ask says", async () => {
  const both = await troubled(failing(404, "not_found_error"));
  const { ana } = both;
  await expectPauseThenDeal(both, /seshi resume --model/, async () => {
    await ana.running.kill("SIGINT");
    ana.running = ana.launch("resume", "--model", "claude-haiku-4-5", "--json");
    await ana.answer("agent", "retry");
  });
  expect(ana.moves().at(-1).body.model).toBe("claude-haiku-4-5");
});

test("a person's words interrupt their thinking model, which hears them in the same process", async () => {
  const both = await troubled(hang);
  const { ana, ben } = both;
  await expect.poll(() => ana.moves().length).toBe(2);
  ana.model = inOrder(CLOSING);
  await ben.agent.follow(agreeable);
  await ana.run("whisper", "May is fine");
  await signBoth(both);
  expect(ana.moves()).toHaveLength(3);
  expect(ana.moves()[2].said).toMatch(/interrupted.*May is fine/s);
});
