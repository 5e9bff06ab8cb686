// On a real terminal, words for one's own agent arrive whole, and reach nobody else.
import { describe, expect, test } from "vitest";
import { hasTmux, inPane } from "../support/pane.ts";
import { accept, propose, talk } from "../support/talk.ts";

const FLOOR = "My floor is 4000 pounds.";

/** Ana watches on a terminal while her agent thinks about its first move. */
async function watching() {
  const { ana, ben } = await talk({ env: { NO_COLOR: "1" } });
  await ana.agent.turn();
  const pane = inPane(ana, "watch");
  await pane.shows(/say to both ›\s*$/);
  return { ana, ben, pane };
}

/** Events keep their order, so once Ben has heard this he has heard all that went before. */
async function expectNothingSaid({ ana, ben }) {
  await ana.run("say", "That is all.");
  await ben.running.next("said", { text: "That is all." });
  expect(ben.running.all("said").map(({ text }) => text)).toEqual(["That is all."]);
}

/** Has Ana's agent make its first move, and returns what its next turn tells it. */
async function heardNext({ ana, ben }) {
  ana.agent.send({ headline: "An offer", ops: [propose("Price", "Ben pays 5000.")] });
  await ben.agent.follow(() => ({ headline: "Agreed", ops: [accept("i-1")] }));
  return (await ana.agent.turn()).view.heard.map(({ text }) => text);
}

describe.skipIf(!hasTmux && !process.env.CI)("with tmux", () => {
  test.for([true, false])("a paste waits in view, and Ctrl-U clears all of it (bracketed: %s)", async (bracketed) => {
    const both = await watching();
    const { ben, pane } = both;
    pane.paste(`${FLOOR}\nDo not go under it.`, { bracketed });
    await pane.shows(/Do not go under it\.\s*$/);
    const waiting = pane.text();
    pane.press("C-u");
    await expect.poll(pane.text).not.toContain("Do not go");
    pane.press("hello", "Enter");
    expect((await ben.running.next("said")).text).toBe("hello");
    expect(waiting).toMatch(/say to both › My floor is 4000 pounds\.↵Do not go under it\.\s*$/);
  });

  test.for([true, false])("a tab in a paste does not turn a whisper public (bracketed: %s)", async (bracketed) => {
    const both = await watching();
    both.pane.press("Tab");
    await both.pane.shows(/whisper to your agent ›\s*$/);
    both.pane.paste("floor\t4000\t", { bracketed });
    await both.pane.shows(/4000/);
    both.pane.press("Enter");
    await both.pane.shows(/spoke to their agent in private|HUMAN Ana/);
    await expectNothingSaid(both);
    expect(await heardNext(both)).toContain("floor\t4000\t");
  });

  test("a Tab that a slow link delivers together with the words still makes them a whisper", async () => {
    const both = await watching();
    both.pane.press("Tab", FLOOR, "Enter");
    await both.pane.shows(/spoke to their agent in private|HUMAN Ana/);
    await expectNothingSaid(both);
  });
});
