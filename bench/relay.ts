// The shipped relay against bare `ws` forwarding and magic-wormhole's mailbox: `node bench/relay.ts [PART…]`.
import { type ChildProcess, execFileSync, fork, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { bundle } from "../scripts/bundle.ts";
import { DEFAULT_LIMITS } from "../src/relay/limits.ts";
import { NO_POSTGRES, startPostgres } from "../test/support/postgres.ts";
import type { Job, Result } from "./relay-load.ts";

const ROUNDS = 5;
const ROUND_MS = 500;
const ROOMS = 64;
const IDLE_CONNECTIONS = 10_000;
const PARTS = ["entries", "pipelined", "conversations", "idle"];
const PYTHON = "/usr/bin/python3";

interface Server {
  child: ChildProcess;
  url: string;
}

interface Subject {
  name: string;
  protocol: Job["protocol"];
  servers: [Server, ...Server[]];
}

/** The processes of one run, which all end with it. */
class Rig {
  // Not in the temporary folder, which may be in memory, where a sync costs nothing.
  readonly folder = mkdtempSync(join(import.meta.dirname, "../.cache/bench-"));
  readonly #load = fork(join(import.meta.dirname, "relay-load.ts"));
  readonly #children = [this.#load];

  async start(program: string, args: string[], urlIn: (line: string) => string | undefined): Promise<Server> {
    const child = spawn(program, args, { cwd: this.folder, env: {}, stdio: ["ignore", "pipe", "inherit"] });
    this.#children.push(child);
    for await (const line of createInterface({ input: child.stdout as Readable })) {
      const url = urlIn(line);
      if (!url) continue;
      setImmediate(() => child.stdout.resume());
      return { child, url };
    }
    throw new Error(`${args.join(" ")} did not start.`);
  }

  node(...args: string[]): Promise<Server> {
    return this.start(process.execPath, args, (line) => JSON.parse(line).url);
  }

  /** All the load comes from one address, so the limits by address are lifted. They are still counted. */
  relay(store: string): Promise<Server> {
    const names = Object.keys(DEFAULT_LIMITS).filter((name) => /^(address|room)-(?!seconds)/.test(name));
    const lifted = names.flatMap((name) => ["--limit", `${name}=1TiB`]);
    return this.node("dist/main.mjs", "serve", "--json", "--listen", "127.0.0.1:0", "--store", store, ...lifted);
  }

  wormhole(): Promise<Server> {
    const args = ["-u", "-m", "twisted", "--log-format=text", "wormhole-mailbox", "--port=tcp:0:interface=127.0.0.1"];
    return this.start(PYTHON, args, (line) =>
      line.match(/starting on (\d+)/)?.[1]?.replace(/.+/, "ws://127.0.0.1:$&/v1"),
    );
  }

  async run({ protocol, servers }: Subject, job: Partial<Job>): Promise<Result> {
    const urls = [servers[0].url, (servers[1] ?? servers[0]).url];
    this.#load.send({ protocol, urls, rooms: ROOMS, shape: "stream", inFlight: 1, ms: ROUND_MS, ...job });
    const done = new AbortController();
    const died = once(this.#load, "exit", done).then(() => Promise.reject(new Error("The load failed.")));
    const [result] = await Promise.race([once(this.#load, "message", done), died]).finally(() => done.abort());
    return result;
  }

  async close(): Promise<void> {
    await Promise.all(this.#children.map((child) => child.kill("SIGKILL") && once(child, "exit")));
    rmSync(this.folder, { recursive: true, force: true });
  }
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

function whole(value: number): string {
  return Math.round(value).toLocaleString("en");
}

function printRow(name: string, ...cells: string[]): void {
  console.log(`  ${name.padEnd(34)}${cells.map((cell) => cell.padStart(14)).join("")}`);
}

/** The subjects take turns, so that a busy moment on the machine falls on them all. The first round only warms up. */
async function rounds(rig: Rig, subjects: Subject[], job: Partial<Job>): Promise<Map<Subject, Result[]>> {
  const results = new Map(subjects.map((subject): [Subject, Result[]] => [subject, []]));
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [subject, list] of results) {
      const result = await rig.run(subject, job);
      if (round > 0) list.push(result);
    }
  }
  return results;
}

async function throughput(rig: Rig, subjects: Subject[], inFlight: number): Promise<void> {
  const results = await rounds(rig, subjects, { inFlight });
  const of = (protocol: Job["protocol"]): Result[] | undefined =>
    [...results].find(([one]) => one.protocol === protocol)?.[1];
  const [bare, wormhole] = [of("bare"), of("wormhole")];
  console.log(`\nEntries of 1 KB delivered: ${ROOMS} rooms, ${inFlight} in flight in each, median of ${ROUNDS} rounds`);
  printRow("", "a second", "p99 ms", "of bare ws", wormhole ? "to wormhole" : "");
  for (const [{ name }, list] of results) {
    const ratio = (base: Result[]): number =>
      median(list.map((one, round) => one.perSecond / (base[round] as Result).perSecond));
    printRow(
      name,
      whole(median(list.map((one) => one.perSecond))),
      median(list.map((one) => one.p99Ms)).toFixed(1),
      bare ? `${whole(100 * ratio(bare))}%` : "",
      wormhole ? `${ratio(wormhole).toFixed(1)}x` : "",
    );
  }
}

async function conversations(rig: Rig, subjects: Subject[]): Promise<void> {
  console.log(`\nWhole conversations (a handshake, then 40 entries of 4 KiB), ${ROOMS} at a time`);
  printRow("", "a second");
  for (const subject of subjects)
    printRow(subject.name, whole((await rig.run(subject, { shape: "talk", ms: 3000 })).perSecond));
}

async function idle(rig: Rig, subjects: Subject[]): Promise<void> {
  console.log(`\nResident memory with ${whole(IDLE_CONNECTIONS)} idle connections, two to a room`);
  printRow("", "MB at start", "MB with them");
  for (const subject of subjects) {
    const pid = String(subject.servers[0].child.pid);
    const resident = (): string => whole((Number(execFileSync("ps", ["-o", "rss=", "-p", pid])) * 1024) / 1e6);
    const before = resident();
    await rig.run(subject, { shape: "idle", rooms: IDLE_CONNECTIONS / 2 });
    printRow(subject.name, before, resident());
  }
}

export async function benchRelay(parts = PARTS): Promise<void> {
  mkdirSync(join(import.meta.dirname, "../.cache"), { recursive: true });
  const postgres = NO_POSTGRES ? null : await startPostgres();
  const rig = new Rig();
  try {
    await bundle(join(rig.folder, "dist"));
    const bare = async (): Promise<Subject> => ({
      name: "bare ws, nothing stored",
      protocol: "bare",
      servers: [await rig.node(join(import.meta.dirname, "relay-bare.ts"))],
    });
    const relay = async (name: string, store: string, nodes = 1): Promise<Subject> => {
      const servers = await Promise.all(Array.from({ length: nodes }, () => rig.relay(store)));
      return { name: `seshi on ${name}`, protocol: "seshi", servers: servers as Subject["servers"] };
    };

    const baseline = await bare();
    const relays = [await relay("SQLite", "load.db")];
    if (postgres) {
      relays.push(await relay("PostgreSQL, one node", await postgres.database()));
      relays.push(await relay("PostgreSQL, across two", await postgres.database(), 2));
    } else console.log(`PostgreSQL is skipped: ${NO_POSTGRES}.`);
    const mailbox: Subject[] = [];
    if (spawnSync(PYTHON, ["-c", "import wormhole_mailbox_server"]).status === 0) {
      mailbox.push({ name: "magic-wormhole's mailbox", protocol: "wormhole", servers: [await rig.wormhole()] });
    } else console.log("magic-wormhole is skipped: python3-magic-wormhole-mailbox-server is not installed.");

    if (parts.includes("entries")) await throughput(rig, [baseline, ...relays, ...mailbox], 1);
    if (parts.includes("pipelined")) await throughput(rig, [baseline, ...relays], 8);
    if (parts.includes("conversations")) await conversations(rig, relays);
    if (parts.includes("idle")) await idle(rig, [await bare(), await relay("SQLite", "idle.db")]);
  } finally {
    await rig.close();
    await postgres?.remove();
  }
}

if (import.meta.main) await benchRelay(process.argv.length > 2 ? process.argv.slice(2) : PARTS);
