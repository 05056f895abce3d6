/** What `skapi relay key` asks of the relay's program. */
export type KeyRequest =
  | { action: "add"; name: string; url?: string | undefined }
  | { action: "revoke"; name: string }
  | { action: "list" };

export interface KeyOrder {
  dir: string;
  keys: KeyRequest;
}

export interface KeyInfo {
  /** A guest's is `<its owner's name>/<its invite's id>`. */
  name: string;
  kind: "owner" | "guest";
  createdAt: string;
  revoked: boolean;
  storedBytes: number;
}

/** `network` is the link of the key that was added. */
export type KeyResult = { network: string } | { keys: KeyInfo[] };
