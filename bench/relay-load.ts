// The load, in a process of its own. It takes one job as a message and answers with what it measured.
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { encodeFrame, parseFrame, type Seat } from "../src/relay/wire.ts";
import { roomKey } from "../test/support/room-key.ts";

export interface Job {
  protocol: "bare" | "seshi" | "wormhole";
  /** Where each seat connects. */
  urls: [string, string];
  rooms: number;
  /** `stream` sends for `ms`; `idle` leaves the rooms open until the next job; `talk` plays whole conversations for `ms`. */
  shape: "stream" | "idle" | "talk";
  inFlight: number;
  ms: number;
}

export interface Result {
  perSecond: number;
  count: number;
  p99Ms: number;
}

const ENTRY = randomBytes(1024);
const TALK_ENTRY = randomBytes(4096);
const TALK_ENTRIES = 40;

interface Pair {
  sockets: WebSocket[];
  send(position: number): void;
}

async function connect(url: string, first: string): Promise<[WebSocket, Buffer]> {
  const ws = new WebSocket(url, { perMessageDeflate: false });
  const [bytes] = await once(ws, first);
  return [ws, bytes];
}

/** Resolves at the first message that fits. A refusal would make the figures a lie, so it ends the run. */
function heard(ws: WebSocket, fits: (bytes: Buffer, binary: boolean) => boolean): Promise<void> {
  return new Promise((resolve) => {
    ws.on("message", function listener(bytes: Buffer, binary) {
      if (!binary && bytes.includes('"refused"')) throw new Error(bytes.toString());
      if (!fits(bytes, binary)) return;
      ws.off("message", listener);
      resolve();
    });
  });
}

async function open(url: string, opening: (challenge: string) => object): Promise<WebSocket> {
  const [ws, hello] = await connect(url, "message");
  ws.send(JSON.stringify(opening(JSON.parse(hello.toString()).challenge)));
  ws.send('{"type":"here"}');
  await heard(ws, (bytes) => bytes.includes('"peer"'));
  return ws;
}

async function openRoom(urls: Job["urls"]): Promise<[WebSocket, WebSocket]> {
  const room = roomKey();
  const take = (seat: Seat): Promise<WebSocket> => open(urls[seat], (challenge) => room.opening(challenge, seat));
  return [await take(0), await take(1)];
}

/** Each opens one room, whose second socket calls `delivered` for every entry that reaches it. */
const PROTOCOLS: Record<Job["protocol"], (urls: Job["urls"], delivered: () => void) => Promise<Pair>> = {
  async bare([url], delivered) {
    const name = randomUUID();
    const [[from], [to]] = [await connect(`${url}/${name}/0`, "open"), await connect(`${url}/${name}/1`, "open")];
    to.on("message", delivered);
    return { sockets: [from, to], send: (position) => from.send(encodeFrame("append", position, ENTRY)) };
  },

  async seshi(urls, delivered) {
    const [from, to] = await openRoom(urls);
    void heard(from, (bytes, binary) => {
      if (binary && parseFrame(bytes)?.kind !== "stored") throw new Error("An append was not stored.");
      return false;
    });
    to.on("message", (_bytes, binary) => binary && delivered());
    return { sockets: [from, to], send: (position) => from.send(encodeFrame("append", position, ENTRY)) };
  },

  async wormhole([url], delivered) {
    const mailbox = randomUUID();
    const take = async (side: string): Promise<WebSocket> => {
      const [ws] = await connect(url, "message");
      ws.send(JSON.stringify({ type: "bind", appid: "bench", side }));
      ws.send(JSON.stringify({ type: "open", mailbox }));
      ws.send(JSON.stringify({ type: "ping", ping: 1 }));
      await heard(ws, (bytes) => bytes.includes('"pong"'));
      return ws;
    };
    const [from, to] = [await take("a"), await take("b")];
    to.on("message", delivered);
    // Its bodies are hexadecimal. This one is as long on the wire as the others' entries.
    const body = ENTRY.toString("hex", 0, ENTRY.length / 2);
    return { sockets: [from, to], send: (at) => from.send(JSON.stringify({ type: "add", phase: String(at), body })) };
  },
};

async function stream(job: Job): Promise<Result> {
  const latencies: number[] = [];
  const drained = Promise.withResolvers<void>();
  let end = Infinity;
  let flying = 0;
  const rooms = [];
  while (rooms.length < job.rooms) {
    const sentAt: number[] = [];
    let position = 0;
    const send = (): void => {
      flying++;
      sentAt.push(performance.now());
      pair.send(position++);
    };
    const pair = await PROTOCOLS[job.protocol](job.urls, () => {
      const now = performance.now();
      latencies.push(now - (sentAt.shift() as number));
      flying--;
      if (now < end) send();
      else if (flying === 0) drained.resolve();
    });
    rooms.push({ pair, send });
  }
  await sleep(50);
  const start = performance.now();
  end = start + job.ms;
  for (const { send } of rooms) for (let sent = 0; sent < job.inFlight; sent++) send();
  await drained.promise;
  const result = resultOf(latencies, start);
  for (const { pair } of rooms) for (const ws of pair.sockets) ws.terminate();
  return result;
}

let idle: WebSocket[] = [];

async function sit(job: Job): Promise<Result> {
  const start = performance.now();
  const latencies: number[] = [];
  let left = job.rooms;
  await inParallel(
    50,
    latencies,
    () => left-- > 0,
    async () => {
      idle.push(...(await PROTOCOLS[job.protocol](job.urls, () => {})).sockets);
    },
  );
  return resultOf(latencies, start);
}

/** The two seats take turns to append, each once it has the other's entry. */
async function alternate(seats: WebSocket[], count: number, blob: Buffer): Promise<void> {
  for (let position = 0; position < count; position++) {
    const [from, to] = position % 2 ? seats.toReversed() : seats;
    from?.send(encodeFrame("append", position, blob));
    await heard(to as WebSocket, (bytes, binary) => binary && parseFrame(bytes)?.kind === "entry");
  }
}

let nameplates = 0;

/** What a conversation asks of a relay: a handshake on a nameplate, then a room that is filled and given up. */
async function converse(urls: Job["urls"]): Promise<void> {
  const opening = { type: "nameplate", version: 1, have: 0, nameplate: String(++nameplates) };
  const plate = [
    await open(urls[0], () => ({ ...opening, claim: true })),
    await open(urls[1], () => ({ ...opening, claim: false })),
  ];
  await alternate(plate, 3, ENTRY.subarray(0, 400));
  for (const ws of plate) ws.close();
  const seats = await openRoom(urls);
  await alternate(seats, TALK_ENTRIES, TALK_ENTRY);
  for (const ws of seats) ws.send('{"type":"done"}');
  await Promise.all(seats.map((ws) => heard(ws, (bytes) => bytes.includes('"done":true'))));
  for (const ws of seats) ws.close();
}

async function talk(job: Job): Promise<Result> {
  const start = performance.now();
  const latencies: number[] = [];
  await inParallel(
    job.rooms,
    latencies,
    () => performance.now() < start + job.ms,
    () => converse(job.urls),
  );
  return resultOf(latencies, start);
}

async function inParallel(
  width: number,
  latencies: number[],
  more: () => boolean,
  work: () => Promise<void>,
): Promise<void> {
  const worker = async (): Promise<void> => {
    while (more()) {
      const start = performance.now();
      await work();
      latencies.push(performance.now() - start);
    }
  };
  await Promise.all(Array.from({ length: width }, worker));
}

function resultOf(latencies: number[], start: number): Result {
  const count = latencies.length;
  const perSecond = (count * 1000) / (performance.now() - start);
  return { perSecond, count, p99Ms: Float64Array.from(latencies).sort()[Math.floor(count * 0.99)] ?? 0 };
}

process.on("message", async (job: Job) => {
  for (const ws of idle) ws.terminate();
  idle = [];
  process.send?.(await { stream, idle: sit, talk }[job.shape](job));
});
process.on("disconnect", () => process.exit());
