import { createInterface } from "node:readline";
import { hasTerminal, print } from "./output.ts";

/** One line from the person, or null where there is no terminal or its input has closed. */
export function askLine(question: string): Promise<string | null> {
  if (!hasTerminal()) return Promise.resolve(null);
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  return new Promise((resolve) => {
    lines.once("close", () => resolve(null));
    lines.once("SIGINT", () => {
      lines.close();
      print();
      process.exit(130);
    });
    lines.question(question, (typed) => {
      resolve(typed);
      lines.close();
    });
  });
}

/** A closed stdin is never a yes. */
export async function confirm(question: string): Promise<boolean> {
  return /^\s*y(es)?\s*$/i.test((await askLine(`${question} [y/N] `)) ?? "");
}
