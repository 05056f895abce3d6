import { Refusal } from "./wire.ts";

/** A protocol version, then a wire format or a cipher suite. */
const HEADER_BYTES = 4;
const EPOCH_BYTES = 8;
const COMMIT = 3;

/** RFC 9420 §2.1.2: the top two bits say whether the length takes 1, 2 or 4 bytes. */
function readVector(bytes: Buffer, at: number): { value: Buffer; end: number } {
  const width = 1 << ((bytes[at] ?? 0) >> 6);
  const start = at + width;
  if (width > 4 || start > bytes.length) throw new Refusal("malformed MLS framing");
  const end = start + (bytes.readUIntBE(at, width) % 2 ** (8 * width - 2));
  if (end === start || end > bytes.length) throw new Refusal("malformed MLS framing");
  return { value: bytes.subarray(start, end), end };
}

/** The clear part of a private message (RFC 9420 §6.3). */
export function readGroupMessage(bytes: Buffer): { groupId: Buffer; isCommit: boolean } {
  const { value, end } = readVector(bytes, HEADER_BYTES);
  const contentType = bytes[end + EPOCH_BYTES];
  if (contentType === undefined) throw new Refusal("malformed MLS framing");
  return { groupId: value, isCommit: contentType === COMMIT };
}

/** A key package's signature key (RFC 9420 §10), which names an installation. */
export function readInstallationKey(keyPackage: Buffer): Buffer {
  const initKey = readVector(keyPackage, HEADER_BYTES);
  const encryptionKey = readVector(keyPackage, initKey.end);
  return readVector(keyPackage, encryptionKey.end).value;
}
