// Folders that are never shared, whatever a person points at.
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** The path with links resolved and, on macOS, in the case that the disk has it, so that paths can be compared. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : resolve(path);
}

export function seshiHome(): string {
  return realPath(process.env.SESHI_HOME || join(homedir(), ".seshi"));
}

export function claudeFolder(): string {
  return realPath(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"));
}

export function ownFolders(): string[] {
  return [seshiHome(), claudeFolder(), realPath(join(homedir(), ".claude"))];
}
