import { expect, test } from "vitest";
import { eventsOf } from "../support/disk.ts";
import { finish, listed, resume, told } from "../support/midway.ts";
import { proxy } from "../support/proxy.ts";
import { serve } from "../support/relay.ts";
import { agreeable, ending, party, signedTalk } from "../support/talk.ts";

test("two contacts sign with no handshake, no words, and without ever being online together", async () => {
  const both = await signedTalk({ verified: true });
  const { ana, ben } = both;
  const wire = await proxy((await serve()).url);
  ana.agent.policy = ben.agent.policy = agreeable;
  const leave = async (me) => expect((await me.running.kill("SIGINT")).code).toBe(130);

  const { invite, conversation: id } = await ana.begin("start", "--with", "ben", "--relay", wire.url).next("invite");
  await ana.running.next("move");
  await leave(ana);

  expect(await ben.begin("join", invite).next("paired")).toEqual({ type: "paired", peer: "Ana" });
  await ben.running.next("move", { by: "Ben" });
  expect((await told(ben, "offline")).text).toContain("Ana is offline");
  await leave(ben);

  resume(ana);
  await ana.answer("sign", "sign");
  await expect.poll(() => eventsOf(ana, id).at(-1).body.type).toBe("sign");
  await leave(ana);

  resume(ben);
  await ben.answer("sign", "sign");
  await ben.running.exited;
  resume(ana);
  await ending(both, "signed");

  const presence = wire.traffic.filter(({ type }) => type === "peer").map(({ bytes }) => JSON.parse(bytes).online);
  expect(new Set(presence)).toEqual(new Set([false]));
  expect(wire.traffic.filter(({ type }) => type === "nameplate")).toEqual([]);
});

test("resume prints a contact's invite again until they have come, and it is useless to another contact", async () => {
  const { ana, ben } = await signedTalk();
  const { ben: cy } = await signedTalk({ ana, ben: await party("Cy") });
  const { invite } = await ana.begin("start", "--with", "Ben", "--listen", "127.0.0.1:0").next("invite");
  await ana.running.kill();
  expect(await resume(ana).next("invite")).toMatchObject({ invite });
  expect(await cy.begin("join", invite).exited).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("meant for someone else"),
  });
  ben.begin("join", invite);
  await finish({ ana, ben });
  expect(await listed(ana, "contacts")).toMatchObject([{ name: "Ben", verified: false }, { name: "Cy" }]);
});

test("an unverified contact is verified by pairing again and checking the words", async () => {
  const { ana, ben } = await signedTalk();
  await signedTalk({ ana, ben, verified: true });
  expect(await listed(ben, "contacts")).toMatchObject([{ name: "Ana", verified: true }]);
});

test("--with someone unknown says how to meet them, and leaves nothing", async () => {
  const ana = await party("Ana");
  const { code, stderr } = await ana.begin("start", "--with", "Ben", "--listen", "127.0.0.1:0").exited;
  expect([code, stderr]).toEqual([2, expect.stringContaining('no contact called "Ben"')]);
  expect(await listed(ana, "convos")).toEqual([]);
});
