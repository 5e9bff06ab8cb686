// The bottom of a live terminal: a status line and a line to type on, with everything else printed above them.
import { clearScreenDown, createInterface, cursorTo, type Interface, moveCursor } from "node:readline";
import stringWidth from "fast-string-width";
import { dim } from "./output.ts";

/** Lines that arrive this close together were pasted, and are one message. */
const PASTE_MS = 40;

export interface Typist {
  /** The first key of a new message. */
  began(): void;
  entered(text: string): void;
  tab(): void;
  escape(): void;
  interrupted(): void;
}

export class Keyboard {
  readonly #lines: Interface;
  #pasted: string[] = [];
  #pasteTimer: NodeJS.Timeout | undefined;
  #typing = false;
  #closed = false;
  #prompt = "";
  #label = "";

  constructor(typist: Typist) {
    this.#lines = createInterface({
      input: process.stdin,
      output: process.stdout,
      prompt: "",
      // Recalling a private answer onto a public line would be too easy.
      historySize: 0,
      completer: (line: string): [string[], string] => {
        typist.tab();
        return [[], line];
      },
    });
    process.stdin.prependListener("keypress", () => {
      if (!this.#typing) typist.began();
      this.#typing = true;
    });
    process.stdin.on("keypress", (_, key?: { name?: string }) => {
      if (key?.name === "escape") typist.escape();
      this.#typing = this.#lines.line !== "" || this.#pasted.length > 0;
    });
    this.#lines.on("line", (line) => {
      if (this.#pasted.length === 0) this.#dropStatusAbove(line);
      this.#pasted.push(line);
      clearTimeout(this.#pasteTimer);
      this.#pasteTimer = setTimeout(() => {
        // A paste whose last line has no line break waits for Enter.
        if (this.#lines.line !== "") return;
        const text = this.#pasted.join("\n");
        [this.#pasted, this.#typing] = [[], false];
        typist.entered(text);
      }, PASTE_MS);
    });
    this.#lines.on("SIGINT", typist.interrupted);
    this.#lines.on("close", () => {
      if (!this.#closed) typist.interrupted();
      this.#closed = true;
    });
  }

  get isTyping(): boolean {
    return this.#typing;
  }

  show(status: string, label: string): void {
    const room = (process.stdout.columns || 80) - 1;
    this.#label = `${label} › `;
    this.#prompt = `\n${dim(status.length > room ? `${status.slice(0, room - 1)}…` : status)}\n${this.#label}`;
    this.#redraw();
  }

  /** Starts the person off with text to edit. */
  offer(text: string): void {
    if (this.#typing || this.#closed || /[\n\t]/.test(text)) return;
    this.#lines.write(text);
  }

  /** Empties the line. */
  discard(): void {
    if (this.#closed) return;
    this.#lines.write(null, { ctrl: true, name: "e" });
    this.#lines.write(null, { ctrl: true, name: "u" });
  }

  printAbove(text: string): void {
    if (this.#closed) {
      process.stdout.write(`${text}\n`);
      return;
    }
    const rows = this.#erase();
    // readline redraws by first moving up as many rows as it last drew.
    process.stdout.write(`${text}\n${"\n".repeat(rows)}`);
    this.#redraw();
  }

  close(): void {
    if (this.#closed) return;
    this.#erase();
    this.#closed = true;
    clearTimeout(this.#pasteTimer);
    this.#lines.close();
  }

  /** What was typed stays in the scrollback, without the status that stood over it. */
  #dropStatusAbove(line: string): void {
    const rows = Math.floor(stringWidth(this.#label + line) / (process.stdout.columns || 80)) + 1;
    process.stdout.write(`\u001b[${rows + 1}A\u001b[1M\u001b[${rows}B`);
  }

  #redraw(): void {
    if (this.#closed || this.#pasted.length > 0) return;
    this.#lines.setPrompt(this.#prompt);
    this.#lines.prompt(true);
  }

  #erase(): number {
    const rows = (this.#lines as Interface & { prevRows?: number }).prevRows ?? 0;
    moveCursor(process.stdout, 0, -rows);
    cursorTo(process.stdout, 0);
    clearScreenDown(process.stdout);
    return rows;
  }
}
