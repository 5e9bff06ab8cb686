// A real conversation between two runners: the path of a move, resuming, and waiting. `node bench/moves.ts`.
import { execFileSync } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { writeFileSync } from "node:fs";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { nthMove, prose } from "./fixtures.ts";
import { heading, median, ms, row, timed } from "./measure.ts";
import { type Running, Shipped } from "./shipped.ts";

const MOVES = 240;
const AROUND = 5;
const WAIT_MS = 10_000;

interface Turn {
  at: number;
  socket: Socket;
  prompt: string;
}

/** Both agents are this process, behind `exec:`, so one clock times both ends. */
export async function agents(): Promise<{ flag: string; next(): Promise<Turn>; close(): void }> {
  const turns = new EventEmitter();
  const server = createServer({ noDelay: true }, (socket) => {
    createInterface({ input: socket })
      .on("error", () => {})
      .on("line", (line) => {
        const at = performance.now();
        const { type, prompt, reasons } = JSON.parse(line);
        if (type === "refused") turns.emit("error", new Error(String(reasons)));
        else if (type === "turn") turns.emit("turn", { at, socket, prompt });
      });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const puppet = join(import.meta.dirname, "../test/support/puppet.mjs");
  return {
    flag: `exec:exec node "${puppet}" ${(server.address() as AddressInfo).port}`,
    next: async () => (await once(turns, "turn", { signal: AbortSignal.timeout(60_000) }))[0],
    close: () => void server.close(),
  };
}

/** In milliseconds and megabytes. `ps` counts CPU time coarsely, so an idle process shows none. */
function usage({ child }: Running): { cpu: number; resident: number } {
  const [time = "", resident] = execFileSync("ps", ["-o", "time=,rss=", "-p", String(child.pid)], { encoding: "utf8" })
    .trim()
    .split(/\s+/);
  return {
    cpu: time.split(":").reduce((sum, part) => sum * 60 + Number(part), 0) * 1000,
    resident: (Number(resident) * 1024) / 1e6,
  };
}

export function benchMoves(): Promise<void> {
  return Shipped.during(async (shipped) => {
    const { url } = await shipped.relay();
    const { flag, next, close } = await agents();
    const [ana, ben] = [shipped.home("ana"), shipped.home("ben")];
    const flags = [
      prose(1000, "brief"),
      "--json",
      "--yes",
      "--agent",
      flag,
      "--private",
      prose(200, "x").split("").reverse().join(""),
    ];
    let coming = next();
    let starter = shipped.seshi(ana, ["start", ...flags, "--relay", url, "--moves", "1000"]);
    const joiner = shipped.seshi(ben, ["join", (await starter.prints(/"invite":"(.*?)"/))[1] ?? "", ...flags]);
    let turn = await coming;
    await sleep(1000);

    const latencies: number[] = [];
    const ownWords: number[] = [];
    const resumes: number[] = [];
    const resume = async (): Promise<void> => {
      const times: number[] = [];
      for (let round = 0; round < 5; round++) {
        await starter.stop();
        coming = next();
        const start = performance.now();
        starter = shipped.seshi(ana, ["resume", "--json"]);
        turn = await coming;
        times.push(turn.at - start);
      }
      resumes.push(median(times));
    };
    const move = async (n: number): Promise<void> => {
      // A model takes seconds, in which each side finishes with the last move.
      await sleep(30);
      coming = next();
      const sent = performance.now();
      turn.socket.write(`${JSON.stringify(nthMove(n, 1000))}\n`);
      turn = await coming;
      latencies[n] = turn.at - sent;
      if (n > 1) ownWords.push(Buffer.byteLength(turn.prompt.replace(/"(?:[^"\\]|\\.)*"/g, '""')));
    };
    for (let n = 1; n <= MOVES + AROUND + 1; n++) {
      await move(n);
      if (n === 24) await resume();
    }

    await sleep(WAIT_MS);
    const before = usage(joiner);
    await sleep(WAIT_MS);
    const after = usage(joiner);
    await resume();

    const near = (n: number): number => median(latencies.slice(n - AROUND, n + AROUND + 1));
    heading("A conversation of 240 moves of about 1 KB, through seshi serve on loopback");
    row("a move submitted to the other agent prompted:", "");
    row("  at move 10", ms(near(10)));
    row("  at move 240", ms(near(MOVES), near(10)));
    row("seshi's own words in a later prompt, at most", `${Math.max(...ownWords)} bytes`);
    row("resume, to the agent prompted: 24 moves", ms(resumes[0] ?? 0));
    row("resume, to the agent prompted: 240 moves", ms(resumes[1] ?? 0, resumes[0]));
    row(
      `a waiting runner: CPU in ${WAIT_MS / 1000} s, and memory`,
      ms(after.cpu - before.cpu),
      `${after.resident.toFixed(0)} MB`,
    );

    for (const [name, bytes] of [
      ["2 KB", 2000],
      ["2 MiB", 2 * 1024 * 1024],
    ] as const) {
      const file = `notes-${bytes}.txt`;
      writeFileSync(join(shipped.folder, file), prose(bytes, name));
      const time = await timed(() =>
        Promise.all([shipped.seshi(ben, ["attach", file]).succeeds(), starter.prints(new RegExp(file))]),
      );
      row(`attach ${name}, to shown on the other side`, ms(time));
    }
    close();
  });
}

if (import.meta.main) await benchMoves();
