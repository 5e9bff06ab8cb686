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
    let answering = Promise.resolve();
    for (const { agent } of Object.values(people)) {
      void agent.follow(({ view }) => answering.then(() => data.moves[view.moves].move));
    }
    // In the recording, a person answers their agent's questions once the other side has moved.
    for (const [index, { by, move }] of data.moves.entries()) {
      const questions = move.ops.filter(({ op }) => op === "escalate");
      if (questions.length === 0) continue;
      const held = Promise.withResolvers();
      await people[by].running.next("move", { n: index + 2 });
      answering = held.promise;
      for (const _ of questions) await people[by].answer("question", data.person_answers[by]);
      held.resolve();
    }
    const record = outcome === "signed" ? await signBoth(both) : await ending(both, outcome);
    expect(both.ana.running.all("flag")).toEqual([]);
    expect(both.ana.running.all("move")).toHaveLength(data.moves.length);
    expect(record).not.toContain("desperate");
    expect(record).not.toContain("I cannot move on either must");
  });
});
