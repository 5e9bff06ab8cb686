// What a person's private answer does to the item that it is about.
import { Draft } from "./draft.ts";
import { type Ruling, ruling } from "./events.ts";
import { type Item, lastWording } from "./item.ts";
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
  if (isAnswer) draft.replace({ ...item, status: "open", waitsOn: by, since: draft.at, escalation: null });
  else if (choice === "park") offerToPark(draft, item, { ruled });
  else if (choice === "yield") draft.change(item, yielded(draft, item), { op: "yield", ruled });
  else if (choice === "hold") {
    const change = { ...draft.toThem, ...wordingOf(draft, item, by) };
    draft.change(item, change, { op: "hold", text: change.text, ruled });
  } else draft.change(item, { status: "open", waitsOn: by }, { op: "rule", ruled });
  return draft.state;
}

/** One side's last wording as the standing one, if it has any. */
function wordingOf(draft: Draft, item: Item, side: Side): Partial<Item> {
  const text = draft.kindOf(item).wordedWith ? lastWording(item, side) : undefined;
  return text === undefined ? {} : { text, by: side, backers: [side] };
}

function yielded(draft: Draft, item: Item): Partial<Item> {
  const own = draft.kindOf(item).yielded?.(draft, item);
  if (own) return own;
  const theirs = wordingOf(draft, item, draft.them);
  if (theirs.text === undefined) return { status: "withdrawn", backers: [] };
  return { ...theirs, status: "agreed", backers: [draft.them, draft.me] };
}
