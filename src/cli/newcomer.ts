// On a terminal, asks for what a newcomer is likely to have left out: a name, a brief and a share.
import { homedir } from "node:os";
import { counted } from "../counted.ts";
import { forLine } from "../guard/text.ts";
import type { Home } from "../home/home.ts";
import { checkedName, myName, saveSetting, setting } from "../home/settings.ts";
import type { Wishes } from "../person/wishes.ts";
import { hasTerminal } from "./output.ts";
import { askLine, confirm } from "./question.ts";

/** A name cannot be changed once it is in a conversation, and a login name is seldom the one to sign under. */
async function askName(home: Home): Promise<void> {
  if (process.env.SESHI_NAME || setting(home, "name")) return;
  const login = myName(home);
  const typed = await askLine(`Your name, for the other person and the record [${forLine(login)}]: `);
  if (typed !== null) saveSetting(home, "name", checkedName(forLine(typed.trim()) || login));
}

export async function completed(
  home: Home,
  flags: { json?: boolean; yes?: boolean; agent?: string },
  wishes: Wishes,
  briefQuestion: string,
): Promise<Wishes> {
  if (flags.json || flags.yes || !hasTerminal()) return wishes;
  await askName(home);
  if (flags.agent === "none") return wishes;
  const needsBrief = !wishes.text && !wishes.brief;
  // Nobody should type a brief only to hear that there is no agent to read it.
  if (needsBrief) await wishes.claude;
  const text = needsBrief
    ? ((await askLine(`${briefQuestion} Only your own agent reads this.\n› `)) ?? undefined)
    : wishes.text;
  if (wishes.share || wishes.context || [homedir(), "/"].includes(wishes.cwd)) return { ...wishes, text };
  const { planShare } = await import("../guard/share.ts");
  // A folder that is too large to share is not worth offering.
  const plan = await planShare({ paths: [wishes.cwd], context: false, cwd: wishes.cwd }).catch(() => null);
  const offer = `Let your agent read a copy of this folder (${counted(plan?.files.length ?? 0, "file")}, with no git-ignored or secret ones)?`;
  return { ...wishes, text, share: plan?.files.length && (await confirm(offer)) ? [wishes.cwd] : undefined };
}
