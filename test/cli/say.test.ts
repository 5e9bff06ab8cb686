import { expect, test } from "vitest";
import { talk } from "../support/talk.ts";

test("say refuses what looks like a flag, and takes other words that start with a dash", async () => {
  const { ana, ben, id } = await talk();
  for (const args of [
    ["--private", "my floor is 4000"],
    [id, "my floor is 4000", "--whisper"],
    ["--private=my floor is 4000"],
    ["-p", "my floor is 4000"],
  ]) {
    const { code, stderr } = await ana.run("say", ...args);
    expect(code).toBe(2);
    expect(stderr).toMatch(/Nothing was sent.*seshi whisper.*quotes/s);
  }
  const fine = [["-5% is fine"], ["-5%", "is", "fine"], ["--force is too risky"], ["yes", "--", "by", "March"]];
  for (const args of fine) await ana.run("say", ...args);
  await ben.running.next("said", { text: "yes -- by March" });
  expect(ben.running.all("said").map(({ text }) => text)).toEqual(fine.map((args) => args.join(" ")));
});
