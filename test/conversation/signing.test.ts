// The second reader, the sign ask, and the standing order.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { accept, agreeable, counter, ending, move, propose, ready, signBoth, talk } from "../support/talk.ts";

const CONCERN = { quote: "never after March", why: "The release is in May." };

test("the reader starts beside the last move, and sees the brief, later words and terms but none of the argument", async () => {
  const both = await talk({ start: ["Release never after March.", "--private", "The auditors come in April."] });
  const { ana, ben } = both;
  ana.agent.reader = () => ({ concerns: [CONCERN] });
  await ana.agent.play(propose("Release", "In March."));
  await ana.run("whisper", "mind the holidays");
  await ben.agent.turn();
  ben.agent.send({ headline: "A persuasive headline", body: "A persuasive body", ops: [counter("i-1", "In May.")] });
  await ana.agent.play(accept("i-1"), ready("May is late.", [{ id: "i-1", cost: "Two months." }]));
  await ben.agent.turn();
  await expect.poll(() => [ana.agent.readings.length, ben.agent.readings.length]).toEqual([1, 1]);
  expect(ana.running.all("ask")).toEqual([]);
  ben.agent.send(move(ready()));

  const { text, options, id } = await ana.asked("sign");
  expect(text).toMatch(
    /In May\..*never after March.*The release is in May.*May is late.*Release \(i-1\): Two months.*cannot be recalled/s,
  );
  expect(options.map(({ key }) => key)).toEqual(["sign", "back"]);
  const [reading] = ana.agent.readings;
  expect(reading.brief).toMatch(/never after March.*auditors.*mind the holidays/s);
  expect(reading.terms).toContain("In May.");
  expect(JSON.stringify(reading)).not.toContain("persuasive");

  expect(await ana.run("answer", id, "sign", "but", "only", "if")).toMatchObject({ code: 2 });
  expect(await ana.run("sign")).toMatchObject({ code: 2, stderr: expect.stringContaining(`seshi answer ${id} sign`) });
  await ana.run("answer", id, "sign");
  expect((await ben.answer("sign", "sign")).text).not.toContain("May is late");
  const record = await ending(both, "signed");
  expect(record).toMatch(/\| Ana .*yes, by a command/);
  expect(record).not.toMatch(/May is late|Two months|auditors|holidays/);
  expect(ana.agent.readings).toHaveLength(1);
});

test("sending back resumes the talk, and a signature does not land on a text that changed after it was shown", async () => {
  const both = await talk();
  const { ana, ben } = both;
  await ana.agent.play(propose("Release", "In March."));
  await ben.agent.play(accept("i-1"), ready());
  await ana.agent.play(ready());
  const shown = await ana.asked("sign");
  await ben.answer("sign", "back", "Add", "our", "headcount");
  expect((await ben.agent.play({ op: "inform", text: "We are two people." }, ready())).view.heard).toMatchObject([
    { text: "Add our headcount" },
  ]);
  await ana.agent.turn();
  expect(await ana.run("answer", shown.id, "sign")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("closed"),
  });
  ana.agent.send(move(ready()));

  // Ana signs the second text. A fact changes it again, which voids her signature, the readies and the readings.
  expect((await ana.answer("sign", "sign")).text).toContain("We are two people.");
  await ben.asked("sign");
  await ben.run("whisper", "It is three now");
  await ben.agent.play({ op: "withdraw", id: "i-2" }, ready());
  await ana.agent.play(ready());
  await ben.answer("sign", "sign");
  await ana.asked("sign");
  expect(ben.running.all("ended")).toEqual([]);
  expect(ana.agent.readings).toHaveLength(3);
  await ana.run("end");
  const record = await ending(both, "unfinished");
  expect(record).toMatch(/\| Ana .*only an earlier draft/);
  expect(record).not.toContain("headcount");
});

test("a sign answer given while no runner is up does not land on a later text", async () => {
  const { ana, ben } = await talk();
  await ana.agent.play(propose("Release", "In March."));
  await ben.agent.play(accept("i-1"), ready());
  await ana.agent.play(ready());
  const shown = await ben.asked("sign");
  await ben.running.kill();
  expect((await ben.run("answer", shown.id, "sign")).stdout).toContain("seshi resume");
  await ana.answer("sign", "back", "Make it June");
  await ana.agent.play(counter("i-1", "In June."));
  await ana.running.next("move", { n: 4 });

  ben.begin("resume");
  expect((await ben.running.next("notice", { kind: "late" })).text).toContain("signature was not sent");
  await Promise.all([ana.agent.follow(agreeable), ben.agent.follow(agreeable)]);
  await ana.answer("sign", "sign");
  expect((await ben.asked("sign")).text).toContain("In June.");
  expect(ana.running.all("ended")).toEqual([]);
});

test("new words from one's person void the reading", async () => {
  const { ana, ben } = await talk();
  await ana.agent.play(propose("Release", "In March."));
  await ben.agent.play(accept("i-1"), ready());
  await ana.agent.play(ready());
  const first = await ana.asked("sign");
  ana.agent.reader = () => ({ concerns: [{ quote: "not March", why: "It is March." }] });
  await ana.run("whisper", "On reflection, not March");
  await ana.running.next("ask-closed", { id: first.id });
  await ana.agent.play();
  expect((await ana.asked("sign")).text).toContain("It is March.");
  expect(ana.agent.readings.at(-1).brief).toContain("On reflection");
});

test("--auto-sign signs a clean draft, and the record says that it was a standing order", async () => {
  const both = await talk({ start: ["--auto-sign"], join: ["--auto-sign"] });
  await Promise.all([both.ana.agent.follow(agreeable), both.ben.agent.follow(agreeable)]);
  expect((await ending(both, "signed")).match(/yes, by standing order/g)).toHaveLength(2);
  expect(both.ana.running.all("ask")).toEqual([]);
});

test.for([
  ["a concern about a fold by paraphrase", () => ({ concerns: [CONCERN] }), /The release is in May/],
  ["a reading that is nonsense", () => ({ verdict: "fine" }), /second reading failed/],
  ["a reading that is not JSON", () => "looks good to me", /second reading failed/],
])("--auto-sign holds back on %s", async ([, reader, shown]) => {
  const { ana, ben } = await talk({
    start: ["Release never after March.", "--auto-sign"],
    join: ["Not before May.", "--auto-sign"],
  });
  ana.agent.reader = reader;
  await ana.agent.play(propose("Release", "The release is in March."));
  await ben.agent.play(counter("i-1", "The release is in May."));
  await ana.agent.play(counter("i-1", "We ship once the fifth month of the year has begun."));
  await ben.agent.play(accept("i-1"), ready());
  await ana.agent.play(ready());
  expect((await ana.asked("sign")).text).toMatch(shown);
  expect(ana.running.all("flag")).toEqual([]);
  await ana.run("end");
  expect(await ending({ ana, ben }, "unfinished")).toMatch(/\| Ana [^\n]*\| no \|/);
});

test("--auto-sign holds back for the side that gave way, and signs for the other", async () => {
  const both = await talk({ start: ["--auto-sign"], join: ["--auto-sign"] });
  const { ana, ben } = both;
  const ids = ["i-1", "i-2", "i-3"];
  await ana.agent.play(...ids.map((id, index) => propose(id, `Ana gets ${index + 10}.`)));
  await ben.agent.play(...ids.map((id, index) => counter(id, `Ben gets ${index + 20}.`)));
  await ana.agent.play(...ids.map(accept), ready());
  await ben.agent.play(ready());
  expect((await ana.answer("sign", "sign")).text).toMatch(/Flags:\n.*Ana's side had given way on 3/);
  const record = await ending(both, "signed");
  expect(record).toMatch(/\| Ben .*by standing order/);
  expect(record).toContain("**Capitulation.**");
});

test("two people with one name can be told apart", async () => {
  const both = await talk({ env: { SESHI_NAME: "Alex" } });
  await Promise.all([both.ana.agent.follow(agreeable), both.ben.agent.follow(agreeable)]);
  expect(await signBoth(both)).toContain("Alex (starter) and Alex (joiner) agreed");
  expect(both.ben.running.all("move").map(({ by }) => by)).toEqual([
    "Alex (starter)",
    "Alex (joiner)",
    "Alex (starter)",
  ]);
});

test("the other person cannot buy readings by attaching things", async () => {
  const { ana, ben } = await talk();
  await ana.agent.play(propose("Release", "In March."));
  await ben.agent.play(accept("i-1"));
  await ana.agent.play(ready());
  await ben.agent.turn();
  await expect.poll(() => ana.agent.readings.length).toBe(1);
  for (const name of ["a.txt", "b.txt"]) {
    writeFileSync(join(ben.cwd, name), name);
    await ben.run("attach", name);
    await ana.running.next("attached");
  }
  await Promise.all([ana.agent.follow(agreeable), ben.agent.follow(agreeable)]);
  ben.agent.send(move(ready()));
  expect((await ana.asked("sign")).text).toContain("b.txt");
  expect(ana.agent.readings).toHaveLength(2);
});
