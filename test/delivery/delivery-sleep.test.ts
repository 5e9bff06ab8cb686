// In a file of its own, since it spends most of a minute doing nothing.
import { expect, test } from "vitest";
import { finish, midway } from "../support/midway.ts";
import { proxy } from "../support/proxy.ts";
import { serve } from "../support/relay.ts";

test("a side with nothing to send notices a half-open socket within a minute, and catches up", async () => {
  const relay = await serve();
  const wire = await proxy(relay.url);
  const both = await midway({ start: ["--relay", relay.url], join: ["--relay", wire.url] });
  wire.freeze();
  await both.ana.run("say", "Are you awake?");
  // `next` gives up after a minute.
  expect(await both.ben.running.next("said")).toMatchObject({ text: "Are you awake?" });
  await finish(both);
});
