// The store for one process: a SQLite file, synced at every commit.
import { randomInt } from "node:crypto";
import { closeSync, existsSync, openSync } from "node:fs";
import { DatabaseSync, type StatementSync } from "node:sqlite";
import { Failure, messageOf } from "../errors.ts";
import { count, countDraft, type Draft, isFinished, isNameplate, type Room, roomSchema, type Totals } from "./room.ts";
import type { Store } from "./store.ts";

const FORMAT = 1;
const APPLICATION_ID = 0x73736872;
const SQLITE_BUSY = 5;

const SCHEMA = `
  CREATE TABLE rooms (
    id TEXT PRIMARY KEY, nameplate INTEGER NOT NULL, touched INTEGER NOT NULL, bytes INTEGER NOT NULL, state TEXT NOT NULL
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE entries (room INTEGER NOT NULL, position INTEGER NOT NULL, blob BLOB NOT NULL, PRIMARY KEY (room, position)) STRICT;
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT};`;

export function openSqlite(file: string): Store {
  let db: DatabaseSync | undefined;
  try {
    if (!existsSync(file)) closeSync(openSync(file, "a", 0o600));
    db = new DatabaseSync(file, { timeout: 1000 });
    prepareFile(db, file);
    return new SqliteStore(db);
  } catch (error) {
    db?.close();
    if (error instanceof Failure) throw error;
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) {
      throw new Failure(`Another relay is using ${file}. Stop it, or give this one a --store of its own.`);
    }
    throw new Failure(
      `The relay cannot open its store ${file}: ${messageOf(error)}. Check the path, or choose another.`,
    );
  }
}

function prepareFile(db: DatabaseSync, file: string): void {
  const number = (sql: string): number => Number(Object.values(db.prepare(sql).get() ?? {})[0]);
  // Two processes on one file would not see each other's pushes, so the first keeps the lock.
  db.exec("PRAGMA locking_mode = EXCLUSIVE");
  const fresh = number("SELECT count(*) FROM sqlite_schema") === 0;
  if (!fresh && number("PRAGMA application_id") !== APPLICATION_ID) {
    throw new Failure(`${file} is a database, but not a relay's store. It was left as it is. Choose another file.`);
  }
  if (number("PRAGMA user_version") > FORMAT) {
    throw new Failure(`${file} was written by a newer version of seshi. It was left as it is. Update seshi to use it.`);
  }
  db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON");
  db.exec(`BEGIN EXCLUSIVE; ${fresh ? SCHEMA : ""} COMMIT`);
}

class SqliteStore implements Store {
  readonly node = randomInt(2 ** 47);
  readonly ready = true;
  totals: Totals;
  readonly #db: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(db: DatabaseSync) {
    this.#db = db;
    this.totals = {
      ...this.#sql(
        "SELECT total(NOT nameplate) AS rooms, total(nameplate) AS nameplates, total(bytes) AS bytes FROM rooms",
      ).get(),
    } as unknown as Totals;
  }

  isAlive(node: number): boolean {
    return node === this.node;
  }

  async commit(ids: string[], decide: (rooms: Map<string, Room>) => Draft[]): Promise<void> {
    const rooms = new Map<string, Room>();
    for (const id of ids) {
      const row = this.#sql("SELECT state FROM rooms WHERE id = ?").get(id);
      if (row) rooms.set(id, roomSchema.parse(JSON.parse(row.state as string)));
    }
    const drafts = decide(rooms);
    this.#transaction(() => {
      for (const draft of drafts) this.#write(draft);
    });
    for (const draft of drafts) countDraft(this.totals, draft);
  }

  async read(_id: string, generation: number, from: number, to: number, maxBytes: number): Promise<Buffer[]> {
    const blobs: Buffer[] = [];
    let bytes = 0;
    const sql = "SELECT blob FROM entries WHERE room = ? AND position >= ? AND position < ? ORDER BY position";
    for (const row of this.#sql(sql).iterate(generation, from, to)) {
      const blob = row.blob as Uint8Array;
      blobs.push(Buffer.from(blob.buffer, blob.byteOffset, blob.length));
      bytes += blob.length;
      if (bytes >= maxBytes) break;
    }
    return blobs;
  }

  async sweep(roomsBefore: number, nameplatesBefore: number): Promise<number> {
    const sql = "SELECT id, state FROM rooms WHERE touched < iif(nameplate, ?, ?) LIMIT 100";
    const rows = this.#sql(sql).all(nameplatesBefore, roomsBefore);
    const old = rows.map((row) => ({ id: row.id as string, room: roomSchema.parse(JSON.parse(row.state as string)) }));
    this.#transaction(() => {
      for (const { id, room } of old) this.#delete(id, room);
    });
    for (const { id, room } of old) count(this.totals, id, room.bytes, -1);
    return old.length;
  }

  async close(): Promise<void> {
    this.#db.close();
  }

  #write({ id, room, added }: Draft): void {
    if (!room) return;
    if (isFinished(id, room)) {
      this.#delete(id, room);
      return;
    }
    const save = this.#sql("REPLACE INTO rooms VALUES (?, ?, ?, ?, ?)");
    save.run(id, Number(isNameplate(id)), room.touched, room.bytes, JSON.stringify(room));
    let position = room.length - added.length;
    for (const blob of added) this.#sql("INSERT INTO entries VALUES (?, ?, ?)").run(room.generation, position++, blob);
  }

  #delete(id: string, room: Room): void {
    this.#sql("DELETE FROM entries WHERE room = ?").run(room.generation);
    this.#sql("DELETE FROM rooms WHERE id = ?").run(id);
  }

  #transaction(work: () => void): void {
    this.#sql("BEGIN").run();
    try {
      work();
      this.#sql("COMMIT").run();
    } finally {
      // A full disk rolls back by itself.
      if (this.#db.isTransaction) this.#db.exec("ROLLBACK");
    }
  }

  #sql(text: string): StatementSync {
    let statement = this.#statements.get(text);
    if (!statement) {
      statement = this.#db.prepare(text);
      this.#statements.set(text, statement);
    }
    return statement;
  }
}
