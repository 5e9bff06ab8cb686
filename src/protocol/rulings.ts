// What a person's private answer does to the item that it is about.
import { Draft } from "./draft.ts";
import { type Ruling, ruling } from "./events.ts";
import { type Item, lastBacked, lastStance } from "./item.ts";
import { offerToPark } from "./ops.ts";
import type { Side } from "./sides.ts";
import { findItem, Refusal, type State } from "./state.ts";

export function rulingsFor(state: State, item: Item): Ruling[] {
  return ruling.options.filter((choice) => choice !== "park" || state.mode.kinds[item.kind]?.parkable);
}

export function applyRuling(state: State, by: Side, id: string, choice: Ruling | undefined): State {
  const item = findItem(state, id);
  const isAnswer = item?.escalation?.by === by && choice === undefined;
  if (!item || !(isAnswer || item.status === "stuck")) throw new Refusal(`${id} no longer waits on you.`);
  if (choice && !rulingsFor(state, item).includes(choice)) throw new Refusal(`${id} cannot be parked.`);

  const draft = new Draft(state, by);
  const ruled = true;
  if (isAnswer) draft.replace({ ...item, ...draft.toMe, since: draft.at, escalation: null });
  else if (choice === "park" || (choice === "hold" && wantsToPark(item, by))) offerToPark(draft, item, { ruled });
  else if (choice === "yield") draft.change(item, yielded(draft, item), { op: "yield", ruled });
  else if (choice === "hold") {
    const mine = position(draft, item, by);
    const text = mine?.by === by ? mine.text : undefined;
    draft.change(item, { ...draft.toThem, ...mine }, { op: "hold", text, ruled });
  } else draft.change(item, draft.toMe, { op: "rule", ruled });
  return draft.state;
}

function wantsToPark(item: Item, side: Side): boolean {
  return lastStance(item, side)?.op === "park";
}

/** The wording that one side stands behind, as the standing one. */
function position(draft: Draft, item: Item, side: Side): Partial<Item> | undefined {
  const wording = draft.kindOf(item).wordedWith ? lastBacked(item, side) : undefined;
  return wording && { ...wording, backers: [side] };
}

function yielded(draft: Draft, item: Item): Partial<Item> {
  if (wantsToPark(item, draft.them)) return { status: "parked", backers: [] };
  const own = draft.kindOf(item).yielded?.(draft, item);
  if (own) return own;
  const theirs = position(draft, item, draft.them);
  return theirs
    ? { ...theirs, status: "agreed", backers: [draft.them, draft.me] }
    : { status: "withdrawn", backers: [] };
}
