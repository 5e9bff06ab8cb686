// SESHI_FAULT_RUNS sets how many conversations there are, and SESHI_FAULT_SEED the first one's seed.
import { afterAll, test } from "vitest";
import { havoc } from "../support/havoc.ts";

const RUNS = Number(process.env.SESHI_FAULT_RUNS ?? 10);
const SEED = Number(process.env.SESHI_FAULT_SEED ?? 1);
const counts = {};
const count = (name) => {
  counts[name] = (counts[name] ?? 0) + 1;
};

for (let seed = SEED; seed < SEED + RUNS; seed++) {
  const hosted = seed % 2 === 0;
  test(
    `seed ${seed}, ${hosted ? "with the relay inside start" : "with serve"}: nothing is lost or doubled`,
    { timeout: 240_000 },
    () => havoc(seed, { hosted, count }),
  );
}

afterAll(() => {
  if (process.env.SESHI_FAULT_RUNS) console.table(Object.fromEntries(Object.entries(counts).sort()));
});
