// Every benchmark, or those that are named: `npm run bench -- commands relay`.
const BENCHMARKS: Record<string, () => Promise<void>> = {
  commands: async () => (await import("./commands.ts")).benchCommands(),
  pairing: async () => (await import("./pairing.ts")).benchPairing(),
  moves: async () => (await import("./moves.ts")).benchMoves(),
  mcp: async () => (await import("./mcp.ts")).benchMcp(),
  guard: async () => (await import("./guard.ts")).benchGuard(),
  relay: async () => (await import("./relay.ts")).benchRelay(),
  web: async () => (await import("./web.ts")).benchWeb(),
};

const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : Object.keys(BENCHMARKS)) {
  const benchmark = BENCHMARKS[name];
  if (!benchmark) throw new Error(`The benchmarks are ${Object.keys(BENCHMARKS).join(", ")}.`);
  await benchmark();
}
