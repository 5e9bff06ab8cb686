// CaSiNo (Chawla, Ramirez, Clever, Lucas, May and Gratch, NAACL 2021; CC BY 4.0): two campers divide three packages
// each of food, water and firewood. They chat, and then one submits a deal that the other accepts or rejects.
import { accept, add, reject, word } from "./bargain.ts";
import { outsideData } from "./command.ts";

const GOODS = ["Food", "Water", "Firewood"];
const FORMAL = ["Submit-Deal", "Reject-Deal", "Accept-Deal", "Walk-Away"];

/** Empty where the outside data is absent. */
export const negotiations = (outsideData("casino.jsonl") ?? "")
  .split("\n")
  .filter(Boolean)
  .map((line) => JSON.parse(line));

function termsIn({ by, deal }) {
  const [one, two] = by === "1" ? [deal.issue2youget, deal.issue2theyget] : [deal.issue2theyget, deal.issue2youget];
  return GOODS.map((good) => `${good}: camper one takes ${one[good]} and camper two takes ${two[good]}.`);
}

/** The terms that the two people accepted, or null if one walked away. */
export function dealOf({ chat }) {
  return chat.at(-1).text === "Accept-Deal" ? termsIn(chat.findLast(({ deal }) => deal)) : null;
}

/**
 * One move for each formal act, with a term for each good and the chat before it as the body. A rejection followed by
 * the same person's own deal is one move, a counter. Whoever acts first is the starter.
 */
export function movesOf({ chat }) {
  const acts = chat.filter(({ text }) => FORMAL.includes(text));
  const moves = [];
  const standing = GOODS.map(() => ({ text: null, backers: [] }));
  let talk = [];
  for (const line of chat) {
    const next = acts[acts.indexOf(line) + 1];
    if (!acts.includes(line)) talk.push(`Camper ${line.by}: ${line.text}`);
    else if (line.text !== "Reject-Deal" || next.by !== line.by) {
      const by = line.by === acts[0].by ? "starter" : "joiner";
      moves.push({ by, move: { headline: line.text, body: talk.join("\n"), ops: opsFor(line, standing) } });
      talk = [];
    }
  }
  return moves;
}

function opsFor(line, standing) {
  if (line.text === "Walk-Away") return [{ op: "walk_away", reason: "No deal." }];
  return standing.flatMap((term, at) => {
    const text = line.deal ? termsIn(line)[at] : term.text;
    const [isNew, isSame, isMine] = [term.text === null, term.text === text, term.backers.includes(line.by)];
    if (isSame && term.backers.length === 2) return [];
    if (line.text === "Reject-Deal") return [reject(at + 1)];
    Object.assign(term, { text, backers: isSame && !isMine ? ["1", "2"] : [line.by] });
    if (isNew) return [add(GOODS[at], text)];
    return [isSame && !isMine ? accept(at + 1) : word(at + 1, text)];
  });
}
