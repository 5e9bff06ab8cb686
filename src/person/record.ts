import { readFileSync } from "node:fs";
import { BadInput } from "../errors.ts";
import { getConversation, recordFile, shortId } from "../home/conversations.ts";
import { loadLog } from "../home/events.ts";
import type { Home } from "../home/home.ts";
import { recordOf } from "../protocol/record.ts";

/** DECISION.md. An ending that is still unconfirmed is not in the log, so only the file has it. */
export function recordText(home: Home, id: string): string {
  const { outcome, unconfirmed } = getConversation(home, id).summary;
  if (outcome === null || outcome === "abandoned") {
    throw new BadInput(
      `Conversation ${shortId(id)} has no record, since it ${outcome ? "never began" : "has not ended"}. seshi show ${shortId(id)} says where it stands.`,
    );
  }
  return unconfirmed
    ? home.guarded(() => readFileSync(recordFile(home, id), "utf8"))
    : recordOf(loadLog(home, id).entries);
}
