// What a person asks for when they begin or resume, checked before any invite is made or spent.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { ClaudeCheck } from "../agents/claude/preflight.ts";
import { BadInput } from "../errors.ts";
import { readBrief } from "../guard/brief.ts";
import { readNeverSend } from "../guard/never-send.ts";
import { forLine } from "../guard/text.ts";
import type { Tier } from "../home/contacts.ts";
import type { Link, Setup } from "../home/conversations.ts";
import type { Home } from "../home/home.ts";
import { myName } from "../home/settings.ts";
import type { Attachment, Channel } from "../protocol/events.ts";
import { checkAttachments } from "./input.ts";

export interface Wishes {
  /** The folder that relative paths start from. */
  cwd: string;
  channel: Channel;
  /** In place of the name that the home has. */
  name?: string;
  /** The brief as typed, and as a file. */
  text?: string;
  brief?: string;
  private?: string[];
  share?: string[];
  context?: boolean;
  attach?: string[];
  diff?: string;
  agent?: string;
  model?: string;
  yes?: boolean;
  autoSign?: boolean;
  reviewEach?: boolean;
  relay?: string;
  listen?: string;
  tunnel?: boolean;
  mode?: string;
  as?: string;
  with?: string;
  moves?: string;
  invite?: boolean;
  /** The check of Claude Code, where the face has begun it already. */
  claude?: Promise<ClaudeCheck>;
  /** Sees exactly what will be used, before anything is stored, sent or spent. It throws to call it off. */
  approve?: (plan: Plan) => Promise<void>;
}

/** Shows the person something before anything starts. `kind` is a notice's. */
export type Tell = (kind: string, text: string) => void;

export interface Prepared {
  setup: Setup;
  attachments: Attachment[];
}

export type Plan = Prepared & Pick<Link, "relay" | "hosting" | "peer">;

/** No shell has expanded the ~ in `--share=~/notes`, or in what the plugin is given. */
function pathOf(typed: string, cwd: string): string {
  // It would resolve to the whole folder.
  if (!typed.trim())
    throw new BadInput("A path is empty, perhaps from a variable that is not set. Nothing was started or sent.");
  return resolve(cwd, typed.replace(/^~(?=\/|$)/, homedir()));
}

export async function readAttachments(
  { attach = [], diff, cwd }: Pick<Wishes, "attach" | "diff" | "cwd">,
  tell: Tell,
): Promise<Attachment[]> {
  if (attach.length === 0 && diff === undefined) return [];
  const { readAttachment, readDiff, untrackedNote } = await import("../guard/attachment.ts");
  const attachments = [
    ...attach.map((file) => readAttachment(pathOf(file, cwd))),
    ...(diff === undefined ? [] : [readDiff(diff, cwd)]),
  ];
  checkAttachments(attachments);
  const leftOut = diff !== undefined && untrackedNote(diff, cwd);
  if (leftOut) tell("untracked", leftOut);
  return attachments;
}

/** `before` is what the conversation had, which new wishes add to. `tier` is the contact's, where it is known. */
export async function prepare(
  home: Home,
  wishes: Wishes,
  tell: Tell,
  before: Partial<Setup> = {},
  tier?: Tier,
): Promise<Prepared> {
  const { cwd } = wishes;
  const agent = wishes.agent ?? before.agent ?? "claude";
  if (!/^(claude|none|exec:\s*\S.*)$/s.test(agent)) {
    throw new BadInput(`"${forLine(agent)}" is not an agent. Give --agent claude, none or exec:COMMAND.`);
  }
  if (agent === "none" && wishes.autoSign) {
    throw new BadInput(
      "--auto-sign relies on a second reader, and --agent none has no model to read. Leave one of them out.",
    );
  }
  // A list that cannot be read would otherwise stop the first move, with the invite already spent.
  readNeverSend(home.folder);
  const given = readBrief({
    text: wishes.text,
    file: wishes.brief === undefined ? undefined : pathOf(wishes.brief, cwd),
    private: wishes.private,
  });
  const added = (part: "open" | "private"): string => {
    const had = before.brief?.[part] ?? "";
    // The same command again repeats its brief. Only whole paragraphs count: "sell" is no repeat of "never sell".
    const isRepeat = `\n\n${had}\n\n`.includes(`\n\n${given[part]}\n\n`);
    return isRepeat ? had : [had, given[part]].filter(Boolean).join("\n\n");
  };
  const { kept = [], gone = [] } = Object.groupBy(before.share ?? [], (path) => (existsSync(path) ? "kept" : "gone"));
  const setup: Setup = {
    ...before,
    name: before.name ?? wishes.name ?? myName(home),
    brief: { open: added("open"), private: added("private") },
    agent,
    model: wishes.model ?? before.model,
    cwd: wishes.agent ? cwd : (before.cwd ?? cwd),
    share: [...new Set([...kept, ...(wishes.share ?? []).map((path) => pathOf(path, cwd))])],
    context: wishes.context ?? before.context ?? false,
    yes: wishes.yes ?? before.yes ?? false,
    autoSign: wishes.autoSign ?? before.autoSign ?? false,
    reviewEach: wishes.reviewEach ?? before.reviewEach ?? false,
  };

  const hasAgent = agent !== "none" && tier !== 1;
  const [attachments, claude, shared] = await Promise.all([
    readAttachments(wishes, tell),
    hasAgent && agent === "claude"
      ? (wishes.claude ?? import("../agents/claude/preflight.ts").then(({ checkClaude }) => checkClaude()))
      : null,
    hasAgent ? describeSharing(setup) : null,
  ]);
  if (claude) tell("billing", `Your agent is Claude Code ${claude.version}, billed to ${claude.billed}.`);
  for (const path of gone)
    tell("share", `${forLine(path)} is gone, so it is no longer shared. Give --share PATH for what took its place.`);
  const secretLines = setup.brief.private.split("\n").filter((line) => line.trim()).length;
  const secrets =
    secretLines > 0
      ? ` ${secretLines === 1 ? "1 line of it is" : `${secretLines} lines of it are`} private, and may not leave.`
      : setup.brief.open && " None of it is marked private, so your agent may quote it.";
  if (shared) tell("share", [`Your brief goes to your own agent only.${secrets}`, ...shared].join("\n"));
  return { setup, attachments };
}

async function describeSharing({ share: paths, context, cwd }: Setup): Promise<string[]> {
  if (paths.length === 0 && !context)
    return ["It can read none of your files. --share PATH and --context give it some."];
  const { describeShare, planShare } = await import("../guard/share.ts");
  return describeShare(await planShare({ paths, context, cwd }));
}
