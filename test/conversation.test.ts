import { describe, expect, test } from "vitest";
import { outsideData } from "./support/command.ts";
import { ending, relay, signBoth, signedTalk, talk } from "./support/talk.ts";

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
    for (const [side, { agent, running, run }] of Object.entries(people)) {
      const answered = new Set();
      void agent.follow(async ({ view }) => {
        // Each person answers while their agent is thinking about its next move, as in the recording.
        for (const { id } of running.all("ask").filter((ask) => ask.kind === "question" && !answered.has(ask.id))) {
          answered.add(id);
          await run("answer", id, data.person_answers[side]);
          await running.next("ask-closed", { id });
        }
        return data.moves[view.moves].move;
      });
    }
    const record = outcome === "signed" ? await signBoth(both) : await ending(both, outcome);
    expect(both.ana.running.all("flag")).toEqual([]);
    expect(both.ana.running.all("move")).toHaveLength(data.moves.length);
    expect(record).not.toContain("desperate");
    expect(record).not.toContain("I cannot move on either must");
  });
});
