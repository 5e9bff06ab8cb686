// The store for one process: a SQLite file, synced at every commit.
import { randomInt } from "node:crypto";
import { closeSync, existsSync, openSync } from "node:fs";
import { DatabaseSync, type StatementSync } from "node:sqlite";
import { Failure, messageOf } from "../errors.ts";
import { count, countDraft, type Draft, isFinished, isNameplate, type Room, roomSchema, type Totals } from "./room.ts";
import { dayOf, type Store, SWEEP_ROOMS } from "./store.ts";

const FORMAT = 1;
const APPLICATION_ID = 0x73736872;
const SQLITE_BUSY = 5;

const SCHEMA = `
  CREATE TABLE rooms (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, nameplate INTEGER NOT NULL, day INTEGER NOT NULL, state TEXT NOT NULL
  ) STRICT;
  CREATE INDEX rooms_by_day ON rooms (nameplate, day);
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
        "SELECT total(NOT nameplate) AS rooms, total(nameplate) AS nameplates, total(state ->> 'bytes') AS bytes FROM rooms",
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

  async read(id: string, generation: number, from: number, to: number, maxBytes: number): Promise<Buffer[]> {
    const blobs: Buffer[] = [];
    let bytes = 0;
    const sql = `SELECT blob FROM entries WHERE room = (SELECT number FROM rooms WHERE id = ? AND state ->> 'generation' = ?)
      AND position >= ? AND position < ? ORDER BY position`;
    for (const row of this.#sql(sql).iterate(id, generation, from, to)) {
      const blob = row.blob as Uint8Array;
      blobs.push(Buffer.from(blob.buffer, blob.byteOffset, blob.length));
      bytes += blob.length;
      if (bytes >= maxBytes) break;
    }
    return blobs;
  }

  async sweep(nameplates: boolean, before: number): Promise<number> {
    const sql = `SELECT id, state ->> 'bytes' AS bytes FROM rooms
      WHERE nameplate = ? AND day <= ? AND state ->> 'touched' < ? LIMIT ${SWEEP_ROOMS}`;
    const old = this.#sql(sql).all(Number(nameplates), dayOf(before), before) as { id: string; bytes: number }[];
    this.#transaction(() => {
      for (const { id } of old) this.#delete(id);
    });
    for (const { id, bytes } of old) count(this.totals, id, bytes, -1);
    return old.length;
  }

  async close(): Promise<void> {
    this.#db.close();
  }

  #write({ id, room, added }: Draft): void {
    if (!room) return;
    if (isFinished(id, room)) {
      this.#delete(id);
      return;
    }
    const save = this.#sql(`INSERT INTO rooms VALUES (NULL, ?, ?, ?, ?)
      ON CONFLICT (id) DO UPDATE SET day = excluded.day, state = excluded.state RETURNING number`);
    const { number } = save.get(id, Number(isNameplate(id)), dayOf(room.touched), JSON.stringify(room)) as {
      number: number;
    };
    let position = room.length - added.length;
    for (const blob of added) this.#sql("INSERT INTO entries VALUES (?, ?, ?)").run(number, position++, blob);
  }

  #delete(id: string): void {
    this.#sql("DELETE FROM entries WHERE room = (SELECT number FROM rooms WHERE id = ?)").run(id);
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
