// How alike two wordings are, in any language: by words where a script has spaces, and by characters where it has none.

const UNSPACED = String.raw`[\u0E00-\u0EFF\u1000-\u109F\u1780-\u17FF\u3040-\u30FF\p{sc=Han}]`;
const TOKEN = new RegExp(
  String.raw`\p{N}+(?:[.,:]\p{N}+)*|${UNSPACED}|(?:(?!${UNSPACED})[\p{L}\p{M}])+|[\p{S}%]`,
  "gu",
);
const NEARLY_UNCHANGED = 0.15;

function tokens(text: string): string[] {
  return text.normalize("NFKC").toLowerCase().match(TOKEN) ?? [];
}

/** A wording without its case, spacing and punctuation. */
export function essence(text: string): string {
  return tokens(text).join(" ") || text;
}

export function sameWording(a: string, b: string): boolean {
  return a === b || essence(a) === essence(b);
}

/** The share of tokens that only one of the two has: 0 for the same words, 1 for none in common. */
export function distance(a: string, b: string): number {
  const [first, second] = [tokens(a), tokens(b)];
  const surplus = new Map<string, number>();
  for (const token of first) surplus.set(token, (surplus.get(token) ?? 0) + 1);
  for (const token of second) surplus.set(token, (surplus.get(token) ?? 0) - 1);
  const unmatched = [...surplus.values()].reduce((sum, count) => sum + Math.abs(count), 0);
  return unmatched / Math.max(1, first.length + second.length);
}

/** A changed number is never a small change. */
export function nearlyUnchanged(a: string, b: string): boolean {
  const numbers = (text: string): string => String(tokens(text).filter((token) => /^\p{N}/u.test(token)));
  return distance(a, b) <= NEARLY_UNCHANGED && numbers(a) === numbers(b);
}
