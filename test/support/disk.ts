// Looks at what a person's commands left on the disk.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";

export function query(file, sql, ...values) {
  const database = new DatabaseSync(file, { timeout: 10_000 });
  try {
    return database.prepare(sql).all(...values);
  } finally {
    database.close();
  }
}

export const inHome = ({ home }, sql, ...values) => query(join(home, "home.db"), sql, ...values);

export const eventsOf = (who, id) =>
  inHome(who, "SELECT text FROM events WHERE conversation = ? ORDER BY position", id).map(({ text }) =>
    JSON.parse(text),
  );

/** The files under a folder that hold these bytes. */
export function filesHolding(folder, needle) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => readFileSync(file).includes(needle));
}
