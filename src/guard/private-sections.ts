// Finds the private parts of a brief. Missing one is a leak, so every doubt is settled on the private side.
import { fold } from "./fold.ts";

// Unicode classes in these patterns would take 45 ms to compile, on the way to every invite.
const LATIN = "a-zà-öø-ÿ";
const GAP = "[\\u00ad\\u200b-\\u200f\\u2060-\\u2064\\ufeff]{0,3}";
const WORD = `(?:${[..."private"].join(GAP)}(?:ly)?|confidential(?:ly)?|off the record|(?:do not|don['’]t|never) share|not for sharing|priv[eé]e?|privad[oa]|privato?|vertraulich|confiden[ct]i[ae]l|非公開|私密|机密|비공개)`;
const BEFORE = "(?:(?:my|our|some|strictly|keep|keep this|this is|in) ){0,2}";
const AFTER =
  "(?: (?:notes?|context|info|information|section|stuff|thoughts|background|details|instructions|only|and confidential|& confidential|(?:to|for) (?:me|you|(?:my|the) agent))){0,3}";
const ASIDE = "(?: ?[(（][^()（）]{0,80}[)）]|(?:,| [-–—]) (?:do not|don['’]t|never|not for) [a-z ]{1,30})?";
const LABEL = `${BEFORE}${WORD}${AFTER}[*_]{0,3}${ASIDE}`;
const EDGE = `(?<![${LATIN}\\d]|non-|not )`;

/** The word as a marking, where it is not the name of a thing such as a private beta. */
const MARKING = new RegExp(
  `${EDGE}${WORD}(?![${LATIN}]|[ -](?:alpha|api|beta|cloud|endpoint|equity|key|method|network|package|preview|registr|repo(?!rt)|sector|subnet))`,
  "i",
);
const ANY_WORD = new RegExp(WORD, "i");
const LABEL_ALONE = new RegExp(`^${LABEL}$`, "i");
/** `Private: …`, `**Private** …`, `[private] …`, `<private>`, a JSON key, a table cell, and at the start of a sentence `Private - …`. */
const LABEL_IN_LINE = new RegExp(
  [
    `[*_(]{0,3}${EDGE}${LABEL}[*_]{0,3}\\s{0,3}[:：](?!:)[*_]{0,3}`,
    `(?:\\*\\*|__|[[(<【])${LABEL}[.!]?(?:\\*\\*|__|[\\])>】]):?`,
    `"${LABEL}":(?!\\s{0,3}(?:true|false))|\\|[ *]{0,9}${LABEL}[ *]{0,9}\\|`,
    `(?<=^[^${LATIN}]{0,12}|[.!?;] {1,3})${LABEL}(?:\\s{1,3}[-=>]{1,2}\\s|\\s{0,3}[–—]|[,;.!]\\s|\\t)`,
  ].join("|"),
  "i",
);
const PUBLIC_LABEL = /^[\s*_]{0,8}(?:public|shareable|not private)[*_]{0,3}(?::|\s*$)/i;
const LIST_ITEM = /^(\s*)(?:[-*+•]|\d{1,3}[.)])\s/;
const UNDERLINE = /^ {0,3}(={2,}|-{2,})\s*$/;
const ANY_HEADING = 6;

interface Heading {
  level: number;
  underlined: boolean;
  /** Whether it is surely a heading, and not `#1`, a comment in code, or a sentence above a rule. */
  sure: boolean;
}

/** What ends the private section that is being read. */
interface Section {
  /** A heading of this level or a higher one. */
  level: number;
  /** Whether it began at a real heading. If not, a "Public" label ends it too. */
  headed: boolean;
  underlined: boolean;
  /** For a section that is one list item: the next item that is indented no further. */
  indent?: number | undefined;
}

export function splitPrivate(source: string): { open: string; private: string } {
  const lines = source.replace(/^\ufeff/, "").split(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/);
  const fenced = fencedLines(lines);
  const open: string[] = [];
  const hidden: string[] = [];
  let section: Section | null = null;
  let level = ANY_HEADING;

  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    const heading = headingAt(lines, at, fenced[at] ?? false);
    if (section && !fenced[at] && ends(section, line, heading)) section = null;
    if (heading?.sure && !section) level = heading.level;

    const marked = ANY_WORD.test(fold(line));
    const title = marked ? bare(line) : "";
    const isTitle =
      marked && (LABEL_ALONE.test(title) || (MARKING.test(title) && (heading !== null || looksLikeTitle(line))));
    const label = marked && !isTitle ? LABEL_IN_LINE.exec(line) : null;
    if (section) {
      // A new marking inside a list item may reach further than the item does.
      if (isTitle) section.indent = undefined;
      hidden.push(line);
    } else if (isTitle) {
      section = { level: heading?.level ?? level, headed: heading !== null, underlined: heading?.underlined ?? false };
      hidden.push(LABEL_ALONE.test(title) ? "" : line);
      if (heading?.underlined) at++;
    } else if (label) {
      const [before, after] = cut(line, label);
      if (before) open.push(before);
      hidden.push(after);
      const indent = after ? LIST_ITEM.exec(line)?.[1]?.length : undefined;
      section = { level, headed: false, underlined: false, indent };
    } else {
      open.push(line);
    }
  }
  return { open: open.join("\n"), private: hidden.join("\n") };
}

function ends(section: Section, line: string, heading: Heading | null): boolean {
  if (heading?.sure && heading.level <= section.level && (section.underlined || !heading.underlined)) return true;
  if (!section.headed && PUBLIC_LABEL.test(line)) return true;
  const indent = LIST_ITEM.exec(line)?.[1]?.length;
  return indent !== undefined && section.indent !== undefined && indent <= section.indent;
}

/** The open and the private part of a line that holds a label. */
function cut(line: string, label: RegExpExecArray): [string, string] {
  const before = line.slice(0, label.index);
  const after = line.slice(label.index + label[0].length).trim();
  if (!/\p{L}/u.test(before)) return ["", after];
  // "Our floor is 40 (private)" marks the words before it.
  if (/^[[(【*_].*[\])】*_]$/.test(label[0]) && !/[:：]/.test(label[0]) && !/[.!?。]\s*$/.test(before.slice(-4))) {
    return ["", `${before.trim()} ${after}`.trim()];
  }
  if (!after && /[\])】]$/.test(label[0])) return ["", before.trim()];
  // In "keep the repository private: …" the word belongs to the sentence as well.
  const inSentence = /\p{L} $/u.test(before.slice(-3)) && /^\p{Ll}/u.test(label[0]);
  return [inSentence ? before + label[0] : before.trimEnd(), after];
}

function headingAt(lines: string[], at: number, fenced: boolean): Heading | null {
  const line = fold(lines[at] ?? "");
  const hashes = /^(\s*)(#{1,6})(?!#)( (?!of ))?/.exec(line);
  if (hashes) return { level: hashes[2]?.length ?? 1, underlined: false, sure: !fenced && !hashes[1] && !!hashes[3] };
  const rule = UNDERLINE.exec(lines[at + 1] ?? "")?.[1];
  if (!rule || !line.trim() || LIST_ITEM.test(line)) return null;
  const sure = !fenced && !lines[at - 1]?.trim() && rule.length >= line.trim().length - 2;
  return sure || line.length < 40 ? { level: rule.startsWith("=") ? 1 : 2, underlined: true, sure } : null;
}

/** A short line that is all bold, all capitals, between rules or tags, or that ends in a colon. */
function looksLikeTitle(line: string): boolean {
  const text = line.trim();
  if (text.length > 80) return false;
  return /^(?:([*_=~-])\1.*\1\1:?|<.*>|[^:]*:[*_]*|[^\p{Ll}\p{Lo}:]*)$/u.test(text);
}

/** The words of a line without Markdown, tags, numbering or emoji around them. */
function bare(line: string): string {
  if (line.length > 400) return "";
  return fold(line)
    .replace(/<\/?(?:h\d|b|strong|u|em|p|summary|details)>|[*_`]/gi, "")
    .replace(/^[^\p{L}]+|[^\p{L}\p{N})]+$/gu, "")
    .replace(/^([^(]*)\)$/, "$1")
    .replace(/\s+/g, " ");
}

function fencedLines(lines: string[]): boolean[] {
  let fence = "";
  return lines.map((line) => {
    const mark = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
    if (mark && !fence) fence = mark;
    else if (mark?.startsWith(fence)) fence = "";
    return fence !== "";
  });
}
