// Moving a conversation to another relay. A move holds only once the new relay has answered.
import { getConversation, type Place, update } from "./conversations.ts";
import type { Home } from "./home.ts";

export function beginMove(home: Home, id: string, { relay, hosting, invited }: Place): void {
  const { link } = getConversation(home, id);
  const from = link.movedFrom ?? { relay: link.relay, hosting: link.hosting, invited: link.invited };
  const moves = Boolean(hosting || from.hosting) || relay !== from.relay;
  update(home, id, "link", { relay, hosting, invited, movedFrom: moves ? from : undefined });
}

export function finishMove(home: Home, id: string): void {
  const { movedFrom, relay, left = [] } = getConversation(home, id).link;
  if (!movedFrom) return;
  const former = [...left, movedFrom.relay].flatMap((each) => (each && each !== relay ? [each] : []));
  update(home, id, "link", { movedFrom: undefined, left: [...new Set(former)] });
}

/** Returns whether there was a move to undo. */
export function undoMove(home: Home, id: string): boolean {
  const { movedFrom } = getConversation(home, id).link;
  if (!movedFrom) return false;
  const { relay, hosting, invited } = movedFrom;
  update(home, id, "link", { relay, hosting, invited, movedFrom: undefined });
  return true;
}
