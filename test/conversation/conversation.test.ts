import { describe, expect, test } from "vitest";
import { outsideData } from "../support/command.ts";
import { ending, relay, signBoth, signedTalk, talk } from "../support/talk.ts";

test("two people pair, confirm the words, and sign the same record", async () => {
  const { ana, ben, record } = await signedTalk({ verified: true });
  expect(record).toMatch(/^# Signed: /);
  expect(record).toContain("The release is on 1 March.");
  expect(ana.running.all("paired")).toEqual([
    { type: "paired", peer: "Ben", words: ben.running.all("paired")[0].words },
  ]);
  expect(ana.running.all("move")).toEqual(ben.running.all("move"));
  expect(ana.running.all("move").map(({ n, by, act }) => [n, by, act])).toEqual([
    [1, "Ana", "BRIEF"],
    [2, "Ben", "RED_TEAM"],
    [3, "Ana", "RED_TEAM"],
  ]);
  expect((await ben.run("decision")).stdout).toBe(record);
  expect((await ben.run("contacts")).stdout).toMatch(/Ana +tier 2 +verified/);
});

describe.for([
  ["onboarding.json", "signed"],
  ["no-deal.json", "no-deal"],
])("%s", ([file, outcome]) => {
  test(`ends ${outcome}, in as many moves as the recording, with no flag`, async ({ skip }) => {
    const data = JSON.parse(outsideData(file));
    skip(!data, `../shared/data/${file} is absent`);
    const { url } = await relay();
    const both = await talk({ start: [data.briefs.starter, "--relay", url], join: [data.briefs.joiner] });
    const people = { starter: both.ana, joiner: both.ben };
    for (const [index, { by, move }] of data.moves.entries()) {
      const me = people[by];
      // In the recording, a person answers their agent's questions once the other side has moved.
      const questions = data.moves[index - 2]?.move.ops.filter(({ op }) => op === "escalate") ?? [];
      if (questions.length > 0) {
        await me.running.next("move", { n: index });
        expect((await me.run("show")).stdout).toContain("a question for you");
        for (const _ of questions) await me.answer("question", data.person_answers[by]);
        await expect.poll(async () => (await me.run("show")).stdout).not.toContain("a question for you");
      }
      // A turn that began before the last answer is put to the agent again.
      for (let heard = -1; heard < questions.length; ) {
        heard = (await me.agent.turn()).view.heard.length;
        me.agent.send(move);
      }
    }
    const record = outcome === "signed" ? await signBoth(both) : await ending(both, outcome);
    expect(both.ana.running.all("flag")).toEqual([]);
    expect(both.ana.running.all("move")).toHaveLength(data.moves.length);
    expect(record).not.toContain("desperate");
    expect(record).not.toContain("I cannot move on either must");
  });
});
