// Everything that an agent would send, and every attachment, goes through the gate here.
import { scannable } from "../guard/attachment.ts";
import { makeGate, type Part, readNeverSend } from "../guard/gate.ts";
import { clearForSending, discard, outboxOf, unsentBody } from "../home/events.ts";
import type { BodyOf } from "../protocol/events.ts";
import type { Entry } from "../protocol/log.ts";
import { heldAsk } from "./ask-texts.ts";
import { ATTACHMENT, type Desk } from "./desk.ts";
import type { Here } from "./here.ts";
import { ownWordsIn } from "./private.ts";

type Move = BodyOf<"move">;

/** Every field of a move that leaves, in order. */
function textsOf({ headline, body, topic, ops }: Move): Part[] {
  const ofOps = ops.flatMap((op, index) =>
    Object.entries(op).flatMap(([name, text]) =>
      name === "op" || name === "id" ? [] : [[`the ${name} of op ${index + 1} (${op.op})`, text]],
    ),
  );
  return [["the topic", topic], ["the headline", headline], ["the body", body], ...ofOps].flatMap(([place, text]) =>
    typeof text === "string" && text ? [{ place: String(place), text }] : [],
  );
}

/** What must not leave, each as "what, in where". */
export async function hitsIn(here: Here, entries: readonly Entry[], body: Move | BodyOf<"attach">): Promise<string[]> {
  const { brief } = here.setup;
  // What an amendment carries over, the other side has already.
  const carried = entries[0]?.state.amends?.items.map(({ text }) => text) ?? [];
  const gate = makeGate({
    brief: { ...brief, open: [brief.open, ...carried].join("\n") },
    confidences: [...(here.setup.earlierWords ?? []), ...ownWordsIn(here, entries)].flatMap(
      ({ confided }) => confided || [],
    ),
    neverSend: readNeverSend(here.home.folder),
  });
  const parts = [...(body.type === "move" ? textsOf(body) : []), ...(body.attachments ?? []).flatMap(scannable)];
  return (await gate.check(parts)).map(({ what, place }) => `${what}, in ${place}`);
}

/** Lets the person's waiting attachments out, one at a time, or holds them for a ruling. */
export async function clearAttachments(here: Here, entries: readonly Entry[], desk: Desk): Promise<void> {
  const { home, id, signal } = here;
  for (const { id: eventId } of outboxOf(home, id).filter(({ cleared }) => !cleared)) {
    const body = unsentBody(home, eventId);
    const hits = body.type === "attach" ? await hitsIn(here, entries, body) : [];
    const cause = ATTACHMENT + eventId;
    const answer = hits.length > 0 ? await desk.ask(cause, heldAsk("Your attachment", hits, ""), signal) : null;
    signal.throwIfAborted();
    home.write(id, () => {
      if (!answer || answer.key === "send") clearForSending(home, id, eventId);
      else discard(home, id, eventId);
      desk.close(cause);
    });
  }
}
