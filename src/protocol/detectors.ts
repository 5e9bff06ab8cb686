// Signs that a conversation has gone wrong, read from its ops and never from labels or particular words.
import type { Item, Step } from "./item.ts";
import { itemsOf } from "./mode.ts";
import { other, SIDES, type Side } from "./sides.ts";
import { type Flag, namesOf, type State } from "./state.ts";
import { distance, essence, nearlyUnchanged, sameWording } from "./wording.ts";

const HOLDS_FOR_DEADLOCK = 2;
const HANDOVERS_FOR_LOOPING = 8;
const FOLDS_FOR_CAPITULATION = 3;
const SHARE_FOR_CAPITULATION = 0.7;

/** Why an item that was just handed over should go to the two people instead, if it should. */
export function stuckBy(item: Item, mover: Side): "deadlock" | "looping" | null {
  // A ruling resets the count.
  const from = item.steps.findLastIndex((step) => step.ruled);
  const steps = item.steps.slice(Math.max(0, from)).filter((step) => step.op !== "escalate");
  const replies = steps.slice(1);
  if (SIDES.every((side) => heldGround(replies, side))) return "deadlock";
  return replies.length >= HANDOVERS_FOR_LOOPING || wentBack(steps, mover) ? "looping" : null;
}

function heldGround(steps: Step[], side: Side): boolean {
  const latest = steps.filter((step) => step.by === side).slice(-HOLDS_FOR_DEADLOCK);
  return latest.length === HOLDS_FOR_DEADLOCK && latest.every((step) => step.holds);
}

function wentBack(steps: Step[], side: Side): boolean {
  const own = wordingsBy(steps, side);
  if (own.length < 3 || steps.at(-1)?.text === undefined) return false;
  const [latest, previous, ...earlier] = own.map(essence).reverse();
  return latest !== previous && earlier.some((text) => text === latest);
}

function wordingsBy(steps: readonly Step[], side: Side): string[] {
  return steps.flatMap((step) => (step.by === side && step.text !== undefined ? [step.text] : []));
}

function isContested(item: Item): boolean {
  const [first = ""] = wordingsBy(item.steps, item.creator);
  const counters = wordingsBy(item.steps, other(item.creator));
  return item.steps.some((step) => step.holds) || counters.some((text) => !nearlyUnchanged(text, first));
}

/** The side that never moved from its first wording, and got it. */
function prevailed(item: Item): Side | undefined {
  // What a person ruled on was their own choice.
  if (item.steps.some((step) => step.ruled)) return undefined;
  return [item.creator, other(item.creator)].find((side) => {
    const [first, ...later] = wordingsBy(item.steps, side);
    if (first === undefined) return false;
    const [rival] = wordingsBy(item.steps, other(side));
    // Where the two sides differ by one word of a long clause, "nearly unchanged" must be nearer than that.
    const isFirst = (text: string): boolean =>
      sameWording(text, first) ||
      (nearlyUnchanged(text, first) &&
        (rival === undefined || rival === text || 2 * distance(text, first) < distance(rival, first)));
    return later.every(isFirst) && isFirst(item.text);
  });
}

/** Looked for when the draft settles, since until then the other side may yet give something back. */
export function capitulation(state: State): Flag | null {
  if (!state.mode.flagsCapitulation) return null;
  const contested = itemsOf(state, "term", "agreed").filter(isContested);
  if (contested.length < FOLDS_FOR_CAPITULATION) return null;
  const byWinner = Map.groupBy(contested, prevailed);
  for (const side of SIDES) {
    const lost = byWinner.get(other(side)) ?? [];
    const isNew = !state.flags.some((flag) => flag.kind === "capitulation" && flag.against === side);
    if (isNew && lost.length >= FOLDS_FOR_CAPITULATION && lost.length / contested.length >= SHARE_FOR_CAPITULATION) {
      return { kind: "capitulation", against: side, items: lost.map((item) => item.id), move: state.moves };
    }
  }
  return null;
}

export function describeFlag(state: State, flag: Flag): string {
  const items = flag.items.join(", ");
  if (flag.against) {
    const names = namesOf(state);
    return `By move ${flag.move}, ${names[flag.against]}'s side had given way on ${flag.items.length} contested terms (${items}), on which ${names[other(flag.against)]}'s never moved from its first wording.`;
  }
  return flag.kind === "deadlock"
    ? `At move ${flag.move}, each side had held its ground on ${items} twice running.`
    : `At move ${flag.move}, ${items} was going round in circles: it had changed hands ${HANDOVERS_FOR_LOOPING} times, or a side had gone back to a wording that it had left.`;
}
