// The one place that makes people's and agents' text safe for each destination. A page needs nothing more than
// `forPage`, since it sets text and never HTML. Markdown is in the protocol, because the signed bytes depend on it.
import { revealHidden, revealOnOneLine } from "../protocol/hidden.ts";

export { inline as forMarkdown } from "../protocol/markdown.ts";

export const forPage: (text: string) => string = revealHidden;

/** For a terminal, over several lines. The caller indents them, so that none can pose as a line of seshi's. */
export function forTerminal(text: string): string {
  return revealHidden(text).replaceAll("\r\n", "\n");
}

/** For a terminal, within one line. */
export const forLine: (text: string) => string = revealOnOneLine;

/** Behind a margin on every line, for plain text that mixes their words with seshi's. */
export function forQuote(text: string, margin = "  │ "): string {
  return margin + forTerminal(text).replaceAll("\n", `\n${margin}`);
}

/**
 * For a prompt: one JSON string, which cannot close a tag or start a line. Claude Code reads the file that an
 * "@path" names, so "@" is escaped too, as a second layer behind the launch's own setting.
 */
export function forPrompt(text: string): string {
  return JSON.stringify(revealHidden(text)).replaceAll("@", "\\u0040").replaceAll("</", "<\\/");
}

/** For one part of a path: never empty, hidden, an option or a way out of its folder. */
export function forFileName(text: string): string {
  const plain = text.normalize("NFC").replace(/[^\p{L}\p{N}._]+/gu, "-");
  return (
    [...plain.replace(/^[-.]+/, "")]
      .slice(0, 50)
      .join("")
      .replace(/[-.]+$/, "") || "unnamed"
  );
}

/** For a line of JSON that may land on a terminal: the same value, with nothing raw that a terminal acts on. */
export function forJsonLine(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
