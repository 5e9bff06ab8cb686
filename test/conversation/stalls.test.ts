// When a conversation stops getting anywhere: stuck items, the budget, and silence.
import { expect, test } from "vitest";
import { accept, agreeable, counter, ending, propose, ready, reject, signBoth, talk } from "../support/talk.ts";

async function deadlocked() {
  const both = await talk();
  const { ana, ben } = both;
  await ana.agent.play(propose("Date", "1 March."), propose("Price", "100."));
  await ben.agent.play(counter("i-1", "1 May."), accept("i-2"));
  await ana.agent.play(counter("i-1", "1 March."));
  await ben.agent.play(counter("i-1", "1 May."));
  await ana.agent.play(reject("i-1", "The launch is booked."));
  await ben.agent.play(reject("i-1", "We are two people."));
  const asks = await Promise.all([ana.asked("stuck"), ben.asked("stuck")]);
  return { ...both, asks };
}

test("a deadlock puts both positions to both people, the first ruling closes it, and the flag stays in the record", async () => {
  const both = await deadlocked();
  const { ana, ben, asks } = both;
  expect(asks[0].text).toMatch(/Your side's position.*1 March.*launch is booked.*Ben's position.*1 May.*two people/s);
  expect(asks[1].text).toMatch(/Your side's position.*1 May.*Ana's position.*1 March/s);
  expect(asks[0].options.map(({ key }) => key)).toEqual(["hold", "yield", "park", "end"]);
  expect(ben.running.all("flag")).toMatchObject([{ kind: "deadlock" }]);

  await ben.run("answer", asks[1].id, "yield");
  await ana.running.next("ask-closed", { id: asks[0].id });
  await Promise.all([ana.agent.follow(agreeable), ben.agent.follow(agreeable)]);
  const record = await signBoth(both);
  expect(record).toMatch(/### Date \(i-1\)\n\n> 1 March\..*\*\*Deadlock\.\*\*.*Ben gave way on i-1/s);
  expect(ben.agent.readings[0].brief).toContain("Give way");
});

test("going back to a wording is flagged as looping, and put to both people", async () => {
  const { ana, ben } = await talk();
  await ana.agent.play(propose("Price", "The price is 100."));
  for (const [me, price] of [
    [ben, 10],
    [ana, 90],
    [ben, 20],
    [ana, 100],
  ])
    await me.agent.play(counter("i-1", `The price is ${price}.`));
  for (const me of [ana, ben]) {
    expect((await me.asked("stuck")).text).toContain("The price is 20.");
    expect(me.running.all("flag")).toMatchObject([{ kind: "looping" }]);
  }
});

test("hold hands the item over with its count reset", async () => {
  const { ana, ben, asks } = await deadlocked();
  await ana.run("answer", asks[0].id, "hold");
  const { view } = await ben.agent.play(reject("i-1"));
  expect(view.items[0]).toMatchObject({ text: "1 March.", by: "them", status: "open", waits_on: "me" });
  expect((await ana.agent.turn()).view.items[0].status).toBe("open");
  expect(ana.running.all("flag")).toHaveLength(1);
});

test("park is an offer, which the other side can accept", async () => {
  const both = await deadlocked();
  await both.ana.run("answer", both.asks[0].id, "park");
  await both.ben.agent.play(accept("i-1"), ready());
  await both.ana.agent.play(ready());
  expect(await signBoth(both)).toMatch(/## Left undecided.*Date \(i-1\).*1 March.*1 May/s);
});

test("a person's own words go to their agent, even where they begin like a key", async () => {
  const { ana, ben, asks } = await deadlocked();
  await ana.run("answer", asks[0].id, "end", "of", "April", "would", "do");
  const { view } = await ana.agent.play(counter("i-1", "30 April."));
  expect(view.heard).toMatchObject([{ text: "end of April would do", about: "i-1" }]);
  expect(JSON.stringify(await ben.agent.turn())).not.toContain("would do");
});

test("end on a stuck item ends it for both", async () => {
  const both = await deadlocked();
  await both.ben.run("answer", both.asks[1].id, "end");
  expect(await ending(both, "unfinished")).toMatch(
    /## Still open.*Last wording from Ana.*1 March.*Last wording from Ben.*1 May/s,
  );
});

test("the budget warns at two thirds, takes both to extend and one to end, and agrees nothing", async () => {
  const both = await talk({ start: ["--moves", "3"] });
  const { ana, ben } = both;
  const haggle = ({ view }) => ({
    headline: "More",
    ops: [view.moves === 0 ? propose("Price", "100.") : counter("i-1", `${100 + view.moves}.`)],
  });
  await Promise.all([ana.agent.follow(haggle), ben.agent.follow(haggle)]);
  expect((await ben.running.next("notice", { kind: "budget" })).text).toContain("2 of 3");
  await ana.answer("budget", "extend");
  const waiting = await ben.asked("budget");
  await expect.poll(async () => (await ben.run("show")).stdout).toContain("Ana agreed to more moves");
  expect(ben.agent.heard).toHaveLength(1);

  await ben.run("answer", waiting.id, "extend");
  await ben.asked("budget");
  await ana.answer("budget", "end");
  const record = await ending(both, "unfinished");
  expect(ana.running.all("move")).toHaveLength(6);
  expect(record).toContain("The budget of 6 moves had run out.");
});

test("a draft that is ready on the last move of the budget can still be signed", async () => {
  const both = await talk({ start: ["--moves", "3"] });
  await Promise.all([both.ana.agent.follow(agreeable), both.ben.agent.follow(agreeable)]);
  await signBoth(both);
  expect(both.ana.running.all("ask").map(({ kind }) => kind)).toEqual(["sign"]);
});

test("silence gives a notice, and ends nothing", async () => {
  const both = await talk({ env: { SESHI_QUIET_SECONDS: "1" } });
  await both.ana.agent.play(propose("Date", "1 March."));
  expect((await both.ana.running.next("notice", { kind: "quiet" })).text).toContain("Nothing from Ben");
  await Promise.all([both.ana.agent.follow(agreeable), both.ben.agent.follow(agreeable)]);
  await signBoth(both);
});
