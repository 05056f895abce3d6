import protobuf from "protobufjs";

/**
 * The fields of XMTP's v3 API that the relay reads or writes. Only numbers and wire types matter,
 * so one shape serves several calls, and a nested message that is merely stored is `bytes`.
 */
const { root } = protobuf.parse(`
  syntax = "proto3";
  message Empty {}
  message Blob { bytes data = 1; }
  message Blobs { repeated bytes items = 1; }
  message BlobList { repeated Blob items = 1; }

  message Paging { uint32 direction = 1; uint32 limit = 2; uint64 cursor = 3; }
  message Query { bytes topic = 1; Paging paging = 2; }
  message Page { repeated bytes items = 1; Paging paging = 2; }
  message Filter { bytes topic = 1; uint64 cursor = 2; }
  message Filters { repeated Filter items = 1; }

  message GroupInput { bytes data = 1; bytes hmac = 2; bool push = 3; }
  message GroupInputVersion { GroupInput v1 = 1; }
  message GroupInputs { repeated GroupInputVersion items = 1; }
  message Group {
    uint64 id = 1; uint64 createdNs = 2; bytes topic = 3; bytes data = 4;
    bytes hmac = 5; bool push = 6; bool commit = 7;
  }
  message GroupVersion { Group v1 = 1; }

  message WelcomeInput {
    bytes topic = 1; bytes data = 2; bytes hpkeKey = 3; uint32 algorithm = 4; bytes metadata = 7;
  }
  message WelcomeInputVersion { WelcomeInput v1 = 1; WelcomeInput pointer = 2; }
  message WelcomeInputs { repeated WelcomeInputVersion items = 1; }
  message Welcome {
    uint64 id = 1; uint64 createdNs = 2; bytes topic = 3; bytes data = 4;
    bytes hpkeKey = 5; uint32 algorithm = 6; bytes metadata = 7;
  }
  message WelcomeVersion { Welcome v1 = 1; Welcome pointer = 2; }

  message KeyPackageUpload { Blob keyPackage = 1; }

  message Credential { string inbox = 1; }

  message CommitInput { bytes topic = 1; bytes data = 2; bytes signature = 3; }
  message CommitInputs { repeated CommitInput items = 1; }
  message Commit { uint64 id = 1; bytes data = 2; bytes signature = 3; }
  message Queries { repeated Query items = 1; }
  message CommitPage { bytes topic = 1; repeated bytes items = 2; Paging paging = 3; }
  message CommitPages { repeated CommitPage items = 1; }
  message NewestQuery { repeated bytes topics = 1; bool withContent = 2; }

  message Cursors { uint64 restsOn = 1; uint64 readTo = 2; }
  message Flag { bool isSet = 1; }

  message Member { string address = 1; }
  message MemberChange { Member member = 1; }
  message IdentityAction { Member create = 1; MemberChange add = 2; MemberChange revoke = 3; }
  message IdentityUpdate { repeated IdentityAction actions = 1; string inbox = 3; }
  message IdentityEntry { uint64 id = 1; uint64 createdNs = 2; bytes data = 3; }
  message IdentityLog { bytes topic = 1; repeated bytes items = 2; }
  message IdentityLogs { repeated IdentityLog items = 1; }
  message AddressQuery { string address = 1; uint32 kind = 2; }
  message AddressQueries { repeated AddressQuery items = 1; }
  message Address { string address = 1; optional string inbox = 2; uint32 kind = 3; }
  message Addresses { repeated Address items = 1; }
`);

export interface Paging {
  direction: number;
  limit: number;
  cursor: number;
}

export interface NodeQuery {
  topic: Buffer;
  paging: Paging | null;
}

export interface Filter {
  topic: Buffer;
  cursor: number;
}

export interface List<Item> {
  items: Item[];
}

/** A client has a field for each of its conversations at most. */
const MAX_FIELDS = 50_000;
/** A client refuses a reply over 25 MiB. */
const MAX_REPLY_BYTES = 24 * 1024 * 1024;

/** Two bytes make a field, and decoding it takes a hundred times as much memory. */
export function countFields(bytes: Uint8Array): number {
  const reader = protobuf.Reader.create(bytes);
  let fields = 0;
  try {
    for (; reader.pos < reader.len && fields <= MAX_FIELDS; fields += 1) {
      reader.skipType(reader.uint32() & 7);
    }
  } catch {
    throw new Denied("malformed request");
  }
  if (fields > MAX_FIELDS) throw new Denied("the request has too many items");
  return fields;
}

/** Counts what goes into one reply, since a short request can name a large item many times. */
export function replyBudget(): <Item extends Buffer | undefined>(item: Item) => Item {
  let left = MAX_REPLY_BYTES;
  return (item) => {
    left -= item?.length ?? 0;
    if (left < 0) throw new Denied("the reply would be too large");
    return item;
  };
}

/** An absent scalar reads as its zero, and an absent message as null. With `String`, times stay exact. */
export function decode(
  type: string,
  bytes: Uint8Array,
  longs: typeof Number | typeof String = Number,
): unknown {
  const codec = root.lookupType(type);
  countFields(bytes);
  try {
    return codec.toObject(codec.decode(bytes), { longs, defaults: true });
  } catch {
    throw new Denied("malformed request");
  }
}

export function encode(type: string, value: object): Buffer {
  const codec = root.lookupType(type);
  return codec.encode(codec.fromObject(value)).finish() as Buffer;
}

/** Calls take and give bytes, so that a stored message is encoded only once. */
export function asIs(bytes: Buffer): Buffer {
  return bytes;
}

export const GRPC = {
  INVALID_ARGUMENT: 3,
  PERMISSION_DENIED: 7,
  RESOURCE_EXHAUSTED: 8,
  UNIMPLEMENTED: 12,
  UNAVAILABLE: 14,
} as const;

/** How a call ended, as its client is told. */
export class GrpcFailure extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

/** A fault in the request, which the client must not retry. */
export class Denied extends GrpcFailure {
  constructor(message: string) {
    super(GRPC.INVALID_ARGUMENT, message);
  }
}

export type UnaryCalls = Record<string, (request: Buffer) => Buffer>;
