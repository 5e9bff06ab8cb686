// On a terminal, asks for what a newcomer is likely to have left out: a name, a brief and a share.
import { homedir } from "node:os";
import { counted } from "../counted.ts";
import { forLine } from "../guard/text.ts";
import type { Home } from "../home/home.ts";
import { checkedName, myName, saveSetting, setting } from "../home/settings.ts";
import type { Wishes } from "../person/wishes.ts";
import { hasTerminal, print } from "./output.ts";
import { askInPrivate, askLine, confirm, isYes } from "./question.ts";

/** A name cannot be changed once it is in a conversation, and a login name is seldom the one to sign under. */
async function askName(home: Home): Promise<void> {
  if (process.env.SESHI_NAME || setting(home, "name")) return;
  const login = myName(home);
  const typed = await askLine(`Your name, for the other person and the record [${forLine(login)}]: `);
  if (typed?.trim().includes("\n")) {
    print("A name is one line, so that was not used.");
    return askName(home);
  }
  if (typed !== null) saveSetting(home, "name", checkedName(forLine(typed.trim()) || login));
}

/** Someone who left an empty line between paragraphs is still typing their brief when the next question comes. */
async function confirmAfterBrief(question: string, text = ""): Promise<{ text: string; yes: boolean }> {
  const typed = (await askLine(`${question} [y/N] `)) ?? "";
  if (isYes(typed) || /^\s*(no?)?\s*$/i.test(typed)) return { text, yes: isYes(typed) };
  const rest = await askInPrivate("That is neither yes nor no, so it is added to your brief.");
  return confirmAfterBrief(question, `${text}\n\n${typed}\n${rest}`);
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
  const text = needsBrief ? await askInPrivate(`${briefQuestion} Only your own agent reads this.`) : wishes.text;
  if (wishes.share || wishes.context || [homedir(), "/"].includes(wishes.cwd)) return { ...wishes, text };
  const { planShare } = await import("../guard/share.ts");
  // A folder that is too large to share is not worth offering.
  const plan = await planShare({ paths: [wishes.cwd], context: false, cwd: wishes.cwd }).catch(() => null);
  if (!plan?.files.length) return { ...wishes, text };
  const offer = `Let your agent read a copy of this folder (${counted(plan.files.length, "file")}, with no git-ignored or secret ones)?`;
  const answered = needsBrief ? await confirmAfterBrief(offer, text) : { text, yes: await confirm(offer) };
  return { ...wishes, text: answered.text, share: answered.yes ? [wishes.cwd] : undefined };
}
