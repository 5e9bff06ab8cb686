// Timing and printing, for every benchmark.

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

export async function timed(job: () => unknown): Promise<number> {
  const start = performance.now();
  await job();
  return performance.now() - start;
}

/** The median of what each job returns. They take turns, so that a busy moment on the machine falls on them all. */
export async function inTurns(rounds: number, jobs: (() => Promise<number>)[]): Promise<number[]> {
  const times = jobs.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, job] of jobs.entries()) times[index]?.push(await job());
  }
  return times.map(median);
}

export function heading(title: string, ...columns: string[]): void {
  console.log(`\n${title}`);
  if (columns.length > 0) row("", ...columns);
}

export function row(name: string, ...cells: string[]): void {
  console.log(`  ${name.padEnd(46)}${cells.map((cell) => cell.padStart(18)).join("")}`);
}

export function ms(time: number, baseline?: number): string {
  return `${time.toFixed(time < 20 ? 1 : 0)} ms${baseline ? ` ${(time / baseline).toFixed(2)}x` : ""}`;
}
