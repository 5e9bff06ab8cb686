// `--agent exec:` through the shipped command.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/command.ts";
import { write } from "../support/repository.ts";
import { party, signBoth, talk } from "../support/talk.ts";

const EXAMPLE = readFileSync(join(ROOT, "docs/agents.md"), "utf8").match(/```js\n(.*?)```/s)[1];

test("the manual's example reaches a deal, also when it is started afresh for each turn", async () => {
  const [ana, ben] = await Promise.all([party("Ana"), party("Ben")]);
  for (const { cwd } of [ana, ben]) write(cwd, { "agreeable.mjs": EXAMPLE });
  const start = ["We meet on Tuesdays.", "--agent", "exec:node agreeable.mjs"];
  const joinWith = ["We meet at noon.", "--agent", "exec:head -n 1 | node agreeable.mjs"];
  const record = await signBoth(await talk({ ana, ben, start, join: joinWith }));
  expect(record).toMatch(/We meet on Tuesdays.*We meet at noon/s);
});

test("a program that fails is an ask with its last words, and retry runs it again", async () => {
  const { ana, ben } = await talk({ start: ["We meet on Tuesdays.", "--agent", "exec:node agreeable.mjs"] });
  const ask = await ana.asked("agent");
  expect(ask.text).toMatch(/exited with code 1.*MODULE_NOT_FOUND/s);
  write(ana.cwd, { "agreeable.mjs": EXAMPLE });
  await ana.run("answer", ask.id, "retry");
  await ben.running.next("move", { n: 1 });
  expect(ben.running.stdout).not.toContain("MODULE_NOT_FOUND");
});
