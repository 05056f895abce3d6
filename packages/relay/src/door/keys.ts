import { randomBytes, timingSafeEqual } from "node:crypto";
import type { KeyInfo } from "@skapi/host/processes/relay-keys";
import { guestRoot, guestSecret } from "@skapi/protocol/door";
import { SkapiError } from "@skapi/protocol/errors";
import { type KeyParts, parseKey } from "@skapi/protocol/network";
import type { Records } from "./records.ts";

/** So that an owner cannot fill the disk with guests, made or revoked. */
const MAX_GUESTS = 100_000;
const ADD_GUEST = "INSERT OR IGNORE INTO guests VALUES (?, ?, ?, 0)";
/** In `revoked`. An owner revokes its guests again itself, and the operator's are in the sealed copy. */
const [BY_OWNER, BY_OPERATOR] = [1, 2];
const LIST = "See them with: skapi relay key list";

/** Whom a key belongs to. */
export type KeyHolder = Omit<KeyParts, "secret">;

interface KeyRow {
  id: string;
  created_at: number;
  revoked: number;
}

interface OwnerRow extends KeyRow {
  name: string;
  root: string;
}

/** All that the operator has done. Keys are only ever added and revoked, so two copies merge. */
export interface OperatorActs {
  owners: OwnerRow[];
  guests: { owner: string; id: string }[];
}

export function accountOf({ owner, guest }: KeyHolder): string {
  return guest === undefined ? owner : `${owner}.${guest}`;
}

export function keyHolderOf(account: string): KeyHolder {
  const [owner = "", guest] = account.split(".");
  return { owner, guest };
}

/** An operator gives out owners' keys. Each owner derives its guests' keys, and needs no relay to. */
export class Keys {
  readonly #records: Records;

  constructor(records: Records) {
    this.#records = records;
  }

  #owner(id: string): OwnerRow | undefined {
    return this.#records.get("SELECT * FROM owners WHERE id = ?", id);
  }

  #named(name: string): OwnerRow | undefined {
    return this.#records.get("SELECT * FROM owners WHERE name = ? AND NOT revoked", name);
  }

  /** Undefined for a key that this relay never gave out. */
  holder(key: string): KeyHolder | undefined {
    const parts = parseKey(key);
    const root = parts && this.#owner(parts.owner)?.root;
    if (parts === undefined || root === undefined) return undefined;
    const { owner, guest, secret } = parts;
    const [given, expected] =
      guest === undefined ? [guestRoot(secret), root] : [secret, guestSecret(root, guest)];
    return timingSafeEqual(Buffer.from(given), Buffer.from(expected))
      ? { owner, guest }
      : undefined;
  }

  isRevoked({ owner, guest }: KeyHolder): boolean {
    const sql = "SELECT 1 FROM guests WHERE owner = ? AND id = ? AND revoked";
    return this.#owner(owner)?.revoked !== 0 || !!this.#records.get(sql, owner, guest ?? "");
  }

  #guestCount(owner: string): number {
    const sql = "SELECT count(*) AS count FROM guests WHERE owner = ?";
    return this.#records.get<{ count: number }>(sql, owner)?.count ?? 0;
  }

  /** The relay learns of a guest when it first comes. False once its owner has too many. */
  enrol({ owner, guest }: KeyHolder): boolean {
    const sql = "SELECT 1 FROM guests WHERE owner = ? AND id = ?";
    if (guest === undefined || this.#records.get(sql, owner, guest)) return true;
    if (this.#guestCount(owner) >= MAX_GUESTS) return false;
    this.#records.run(ADD_GUEST, owner, guest, Date.now());
    return true;
  }

  #revokeGuests(owner: string, guests: string[], by: number): void {
    // Past the limit no new guest gets in, so only known ones need revoking.
    const hasRoom = this.#guestCount(owner) < MAX_GUESTS;
    const sql = "UPDATE guests SET revoked = ? WHERE owner = ? AND id = ? AND revoked < ?";
    for (const id of guests) {
      if (hasRoom) this.#records.run(ADD_GUEST, owner, id, Date.now());
      this.#records.run(sql, by, owner, id, by);
    }
  }

  revokeGuests(owner: string, guests: string[], by: number = BY_OWNER): void {
    this.#records.durably(() => this.#revokeGuests(owner, guests, by));
  }

  get acts(): OperatorActs {
    return {
      owners: this.#records.all("SELECT * FROM owners ORDER BY created_at"),
      guests: this.#records.all("SELECT owner, id FROM guests WHERE revoked = ?", BY_OPERATOR),
    };
  }

  merge({ owners, guests }: OperatorActs): void {
    const sql = `INSERT INTO owners VALUES (?, ?, ?, ?, ?)
      ON CONFLICT DO UPDATE SET revoked = 1 WHERE excluded.revoked AND NOT revoked`;
    this.#records.durably(() => {
      for (const { id, name, root, created_at, revoked } of owners) {
        // The operator may have given the name out again since the restore.
        const free = revoked || this.#named(name) === undefined ? name : `${name}-${id}`;
        this.#records.run(sql, id, free, root, created_at, revoked);
      }
      for (const { owner, id } of guests) this.#revokeGuests(owner, [id], BY_OPERATOR);
    });
  }

  /** Returns the key, of which only a digest is kept. */
  add(name: string): string {
    if (!/^[\p{L}\p{N}][\p{L}\p{N}_.@-]{0,63}$/u.test(name)) {
      throw new SkapiError("USAGE", "A key's name is 1 to 64 letters, digits and _ . @ -");
    }
    const [id, secret] = [randomBytes(6).toString("hex"), randomBytes(24).toString("base64url")];
    this.#records.durably(() => {
      if (this.#named(name) !== undefined) {
        throw new SkapiError(
          "CONFLICT",
          `There is a key called ${name}. Choose another name, or first: skapi relay key revoke ${name}`,
        );
      }
      const sql = "INSERT INTO owners VALUES (?, ?, ?, ?, 0)";
      this.#records.run(sql, id, name, guestRoot(secret), Date.now());
    });
    return `${id}.${secret}`;
  }

  /** `name` is an owner's, which ends its guests too, or `<owner>/<guest>`. */
  revoke(name: string): void {
    const [ownerName = "", guest] = name.split("/");
    const owner = this.#named(ownerName);
    if (owner === undefined || !this.list().some((key) => key.name === name)) {
      throw new SkapiError("NOT_FOUND", `No key in use is called ${name}. ${LIST}`);
    }
    if (guest !== undefined) return this.revokeGuests(owner.id, [guest], BY_OPERATOR);
    const sql = "UPDATE owners SET revoked = 1 WHERE id = ?";
    this.#records.durably(() => this.#records.run(sql, owner.id));
  }

  /** Each owner, followed by those of its guests that the relay has heard of. */
  list(): KeyInfo[] {
    const describe = (name: string, row: KeyRow, holder: KeyHolder): KeyInfo => ({
      name,
      kind: holder.guest === undefined ? "owner" : "guest",
      createdAt: new Date(row.created_at).toISOString(),
      revoked: this.isRevoked(holder),
      storedBytes: this.#records.storedBytes(accountOf(holder)),
    });
    return this.#records
      .all<OwnerRow>("SELECT * FROM owners ORDER BY created_at")
      .flatMap((owner) => [
        describe(owner.name, owner, { owner: owner.id, guest: undefined }),
        ...this.#records
          .all<KeyRow>("SELECT * FROM guests WHERE owner = ? ORDER BY created_at", owner.id)
          .map((row) =>
            describe(`${owner.name}/${row.id}`, row, { owner: owner.id, guest: row.id }),
          ),
      ]);
  }
}
