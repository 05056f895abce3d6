import { verify } from "node:crypto";
import { decode, Denied } from "./wire.ts";

/** A protocol version, then a wire format or a cipher suite. */
const HEADER_BYTES = 4;
const EPOCH_BYTES = 8;
const COMMIT = 3;
const CREDENTIAL_TYPE_BYTES = 2;
/** XMTP's installations sign with Ed25519. */
const PUBLIC_KEY_BYTES = 32;
const SIGNATURE_BYTES = 64;
const SIGNATURE_LENGTH = Buffer.from([0x40, SIGNATURE_BYTES]);
const SIGNATURE_LABEL = Buffer.from("MLS 1.0 KeyPackageTBS");

/** RFC 9420 §2.1.2: the top two bits say whether the length takes 1, 2 or 4 bytes. */
function readVector(bytes: Buffer, at: number): { value: Buffer; end: number } {
  const width = 1 << ((bytes[at] ?? 0) >> 6);
  const start = at + width;
  if (width > 4 || start > bytes.length) throw new Denied("malformed MLS framing");
  const end = start + (bytes.readUIntBE(at, width) % 2 ** (8 * width - 2));
  if (end === start || end > bytes.length) throw new Denied("malformed MLS framing");
  return { value: bytes.subarray(start, end), end };
}

/** The clear part of a private message (RFC 9420 §6.3). */
export function readGroupMessage(bytes: Buffer): { groupId: Buffer; isCommit: boolean } {
  const { value, end } = readVector(bytes, HEADER_BYTES);
  const contentType = bytes[end + EPOCH_BYTES];
  if (contentType === undefined) throw new Denied("malformed MLS framing");
  return { groupId: value, isCommit: contentType === COMMIT };
}

/** A key package's signature key (RFC 9420 §10), which names an installation. */
export function readKeyPackage(keyPackage: Buffer): { installation: Buffer; end: number } {
  const initKey = readVector(keyPackage, HEADER_BYTES);
  const encryptionKey = readVector(keyPackage, initKey.end);
  const { value, end } = readVector(keyPackage, encryptionKey.end);
  return { installation: value, end };
}

function vector(content: Buffer): Buffer {
  const width = content.length < 2 ** 6 ? 1 : content.length < 2 ** 14 ? 2 : 4;
  const length = Buffer.alloc(width);
  length.writeUIntBE(Math.log2(width) * 2 ** (8 * width - 2) + content.length, 0, width);
  return Buffer.concat([length, content]);
}

/** The inbox that a key package names, if its own installation has signed it (RFC 9420 §5.1.2). */
export function signedInboxOf(keyPackage: Buffer): string | undefined {
  const { installation, end } = readKeyPackage(keyPackage);
  const credential = readVector(keyPackage, end + CREDENTIAL_TYPE_BYTES).value;
  const signatureAt = keyPackage.length - SIGNATURE_BYTES;
  const content = keyPackage.subarray(0, signatureAt - SIGNATURE_LENGTH.length);
  if (installation.length !== PUBLIC_KEY_BYTES) return undefined;
  if (!keyPackage.subarray(content.length, signatureAt).equals(SIGNATURE_LENGTH)) return undefined;

  const key = { kty: "OKP", crv: "Ed25519", x: installation.toString("base64url") };
  const signed = Buffer.concat([vector(SIGNATURE_LABEL), vector(content)]);
  if (!verify(null, signed, { key, format: "jwk" }, keyPackage.subarray(signatureAt))) {
    return undefined;
  }
  return (decode("Credential", credential) as { inbox: string }).inbox;
}
