// seshi export, verify and adopt.
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import { BadInput, Failure } from "../errors.ts";
import { repositoryOf } from "../guard/git.ts";
import { forJsonLine, forLine, forQuote } from "../guard/text.ts";
import { type Listing, listConversations, shortId } from "../home/conversations.ts";
import { loadLog } from "../home/events.ts";
import { Home } from "../home/home.ts";
import { addPointer, adopt, DECISIONS, filesWithoutPointer, POINTER } from "../person/adopt.ts";
import { exportTo } from "../person/export.ts";
import { lineageOf } from "../person/lineage.ts";
import { verifyFolder } from "../person/verify.ts";
import { describeProblems, describeVerified } from "./verdict.ts";

function pick(home: Home, id: string | undefined, fits: (listing: Listing) => boolean): Listing {
  const all = listConversations(home, id);
  const [found, ...others] = id === undefined && all.some(fits) ? all.filter(fits) : all;
  if (found && others.length === 0) return found;
  throw new BadInput(`${found ? "More than one" : "No"} conversation fits. Give an id from seshi convos.`);
}

export function exportCommand(id: string | undefined, options: { out?: string }): void {
  const home = new Home();
  const chosen = pick(home, id, ({ summary }) => summary.outcome !== null && summary.outcome !== "abandoned");
  const short = shortId(chosen.id);
  const { entries, state } = loadLog(home, chosen.id);
  if (!state?.ending) {
    if (chosen.summary.outcome === "abandoned")
      throw new BadInput(`Conversation ${short} never began, so it has no record.`);
    throw new BadInput(
      chosen.summary.unconfirmed
        ? `The ending of ${short} has not reached the relay, so it is not in the log yet. Run seshi resume ${short} to deliver it, then export.`
        : `Conversation ${short} has not ended, so it has no record yet. seshi show ${short} shows where it stands.`,
    );
  }
  const folder = options.out || `seshi-${short}`;
  const written = exportTo(folder, entries);
  const shown = forLine(folder);
  console.log(written.length > 0 ? `Wrote ${written.join(", ")} in ${shown}.` : `${shown} already holds this export.`);
  console.log(
    "It holds everything that the two sides said to each other, and nothing private. seshi verify checks it.",
  );
}

export function verifyCommand(dir: string, options: { json?: boolean }): void {
  const verdict = verifyFolder(dir);
  if (options.json) console.log(forJsonLine({ type: "verdict", ...verdict }));
  if (!verdict.ok) throw new Failure(describeProblems(dir, verdict.problems));
  if (!options.json) console.log(describeVerified(verdict));
}

export async function adoptCommand(id: string | undefined, options: { yes?: boolean }): Promise<void> {
  const home = new Home();
  const chosen = pick(home, id, ({ summary }) => summary.outcome === "signed");
  const { state } = loadLog(home, chosen.id);
  if (state?.ending?.kind !== "signed") {
    const short = shortId(chosen.id);
    throw new BadInput(
      `Conversation ${short} is not signed by both sides, so there is nothing to adopt. seshi show ${short} shows where it stands.`,
    );
  }
  const root = repositoryOf(process.cwd()) ?? process.cwd();
  const { replaces, replacedBy } = lineageOf(home, state);
  const { name, written, marked } = adopt(root, state, replaces);

  const folder = forLine(join(root, DECISIONS, name));
  console.log(written.length > 0 ? `Wrote ${written.join(", ")} in ${folder}.` : `Already adopted, in ${folder}.`);
  for (const [old, next] of marked) console.log(`Marked ${forLine(old)} as superseded by ${forLine(next)}.`);
  if (replacedBy)
    console.log(`These terms were replaced by conversation ${shortId(replacedBy)}. Adopt that too, if you have not.`);
  await offerPointer(root, options.yes === true);
}

async function offerPointer(root: string, yes: boolean): Promise<void> {
  const files = filesWithoutPointer(root);
  if (files.length === 0) return;
  const where = files.join(" and ");
  console.log(`\nThis pointer in ${where} would tell your agents about it:\n${forQuote(POINTER)}`);
  if (yes || (await agrees("Add it? [y/N] "))) {
    for (const file of files) addPointer(root, file);
    console.log(`Added it to ${where}.`);
  } else console.log("Not added. To add it, run the command again with --yes.");
}

async function agrees(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return false;
  using lines = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<string>((resolve) => lines.once("close", () => resolve("")));
  return /^y(?:es)?$/i.test((await Promise.race([lines.question(question).catch(() => ""), closed])).trim());
}
