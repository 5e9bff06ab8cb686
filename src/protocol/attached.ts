import { revise } from "./draft.ts";
import type { Attachment } from "./events.ts";
import { LIMITS } from "./limits.ts";
import type { Side } from "./sides.ts";
import { type Attached, Refusal, type State } from "./state.ts";

export function bytesOf({ data }: Attachment): Uint8Array {
  const binary = atob(data);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** The signed text lists attachments by hash, so a new one is a new revision. An event that only repeats is none. */
export function attach(state: State, by: Side, attachments: Attachment[]): State {
  const added = attachments.map((attachment): Attached => {
    const bytes = bytesOf(attachment);
    const { name, kind } = attachment;
    return { name, kind, sha256: state.suite.sha256(bytes), bytes: bytes.length, by, at: state.length };
  });
  const total = added.reduce((sum, { bytes }) => sum + bytes, 0);
  if (total > LIMITS.attachmentBytes) {
    throw new Refusal(`Attachments and patches may total 2 MiB at a time, and these have ${total} bytes.`);
  }
  const standing = new Set(versionsOf(state).flatMap((file) => (file.replaced ? [] : identityOf(state, file))));
  if (added.every((file) => standing.has(identityOf(state, file)))) return state;
  if (state.attached.length + added.length > LIMITS.attachments) {
    throw new Refusal(`A conversation holds at most ${LIMITS.attachments} attachments and patches.`);
  }
  // Repeats beside new files are kept, since a file's bytes are found by its place in its event.
  return revise({ ...state, attached: [...state.attached, ...added] });
}

export interface Version extends Attached {
  replaced: boolean;
}

/** What the versions of one attachment have in common. */
export function slotOf(state: State, { by, kind, name }: Attached): string {
  const isWholeWork = kind === "patch" || (kind === "diff" && state.mode.oneDiff);
  return `${by} ${kind} ${isWholeWork ? "" : name}`;
}

function identityOf(state: State, file: Attached): string {
  return `${file.sha256} ${slotOf(state, file)}`;
}

/** Every attachment, oldest first. Files that came together never replace each other. */
export function versionsOf(state: State): Version[] {
  const latest = new Map(state.attached.map((file) => [slotOf(state, file), file]));
  return state.attached.map((file) => {
    const last = latest.get(slotOf(state, file)) ?? file;
    return { ...file, replaced: file.kind === "patch" ? last !== file : last.at > file.at };
  });
}

/** What the signed text lists: each version once, and no patch that a later one holds. */
export function listedVersions(state: State): Version[] {
  const kept = versionsOf(state).filter(({ kind, replaced }) => kind !== "patch" || !replaced);
  const last = new Map(kept.map((file) => [identityOf(state, file), file]));
  return kept.filter((file) => last.get(identityOf(state, file)) === file);
}

/** A patch holds all of an agent's edits so far, so each replaces the one before. */
export function latestPatch(state: State, by: Side): Attached | undefined {
  return state.attached.findLast((file) => file.kind === "patch" && file.by === by);
}

export function standingAttachments(state: State): Attached[] {
  return state.attached.filter((file) => file.kind !== "patch" || file === latestPatch(state, file.by));
}
