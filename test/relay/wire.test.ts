// Whatever bytes arrive, the parser and the relay answer without breaking.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  clientControl,
  encodeFrame,
  MAX_BLOB_BYTES,
  parseControl,
  parseFrame,
  relayControl,
} from "../../src/relay/wire.ts";
import { connect, enter, fill, nameplate, roomKey, serve } from "../support/relay.ts";

const bytes = fc.uint8Array({ maxLength: 40 }).map((array) => Buffer.from(array));
const kind = fc.constantFrom("append", "ending", "entry", "stored", "lost", "full");
const valid = [
  roomKey().opening("challenge", 0),
  { type: "nameplate", version: 1, have: 0, nameplate: "1234", claim: true },
  { type: "here" },
  { type: "done" },
  { type: "hello", protocol: "seshi-relay", version: 1, challenge: "abcd", digits: 4 },
  { type: "peer", online: true, done: false, reached: 1 },
];
const field = fc.constantFrom("__proto__", "token", ...valid.flatMap(Object.keys));
const control = fc
  .tuple(
    fc.constantFrom(...valid),
    fc.dictionary(field, fc.oneof(fc.jsonValue(), fc.integer(), fc.string()), { maxKeys: 2 }),
  )
  .map(([message, changes]) => JSON.stringify({ ...message, ...changes }));

test("a frame parses back to what was encoded, and any other bytes to a frame or to nothing", async () => {
  const roundTrip = fc.property(kind, fc.integer({ min: 0, max: 2 ** 32 - 1 }), bytes, (kind, position, blob) => {
    expect(parseFrame(encodeFrame(kind, position, blob))).toEqual({ kind, position, blob });
  });
  const anything = fc.property(bytes, fc.nat(7), (tail, first) => {
    const input = Buffer.concat([Buffer.of(first), tail]);
    const frame = parseFrame(input);
    if (frame) expect(encodeFrame(frame.kind, frame.position, frame.blob)).toEqual(input);
    else expect(input.length < 5 || first > 5).toBe(true);
  });
  for (const property of [roundTrip, anything]) await fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("a mangled control message parses to nothing, or to a message that survives another parse unchanged", async () => {
  let parsed = 0;
  const property = fc.property(
    fc.oneof(control, fc.json(), bytes),
    fc.constantFrom(clientControl, relayControl),
    (input, schema) => {
      const message = parseControl(schema, Buffer.from(input));
      if (!message) return;
      parsed++;
      expect(parseControl(schema, Buffer.from(JSON.stringify(message)))).toStrictEqual(message);
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 5000 });
  expect(parsed).toBeGreaterThan(100);
});

test("random messages and raw bytes, before an open and after, harm no other room", async () => {
  const relay = await serve();
  const honest = await enter(relay, roomKey(), 0);
  const frame = fc.tuple(kind, fc.nat(3), bytes).map((parts) => encodeFrame(...parts));
  const step = fc.oneof(control, control, frame, frame, fc.json(), bytes, fc.record({ raw: bytes }));
  let position = 0;
  const property = fc.asyncProperty(
    fc.boolean(),
    fc.array(step, { minLength: 1, maxLength: 8 }),
    async (opens, steps) => {
      const client = await connect(relay);
      if (opens) client.send(roomKey().opening(client.hello.challenge, 0));
      for (const one of steps) {
        if (one.raw) client.ws._socket.write(one.raw);
        else client.ws.send(one);
      }
      honest.append(position);
      expect(await honest.hear()).toEqual([`stored ${position++}`]);
      client.ws.terminate();
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 500 });
  await expect.poll(() => relay.metric("connections")).toBe(1);
  expect([await relay.metric("store_errors_total"), await relay.metric("buffered_bytes"), relay.stderr]).toEqual([
    0,
    0,
    "",
  ]);
  expect(await relay.metric('refusals_total{reason="malformed"}')).toBeGreaterThan(200);
});

test("a message out of turn, or too long for its turn, is refused", async () => {
  const relay = await serve();
  const room = roomKey();
  const fresh = () => connect(relay);
  const inRoom = () => enter(relay, room, 0);
  const onPlate = async () => {
    const client = await nameplate(relay, 1, true);
    await client.until("peer");
    return client;
  };
  const unfinished = (client) => client.ws.send(Buffer.alloc(20_000), { fin: false });
  for (const [start, act] of [
    [fresh, (client) => client.append(0)],
    [fresh, (client) => client.send({ type: "here" })],
    [fresh, unfinished],
    [onPlate, unfinished],
    [inRoom, (client) => client.send(room.opening(client.hello.challenge, 1))],
    [inRoom, (client) => client.append(0, "x", "entry")],
    [inRoom, (client) => client.send({ type: "here", padding: "x".repeat(5000) })],
  ]) {
    const client = await start();
    act(client);
    expect(await client.hear()).toEqual(["refused malformed"]);
  }
  const greedy = await inRoom();
  greedy.append(0, Buffer.alloc(MAX_BLOB_BYTES + 1));
  expect((await greedy.next()).type).toBe("closed");
  await fill(await inRoom(), 1);
});
