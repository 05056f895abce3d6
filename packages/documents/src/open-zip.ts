import yauzl, { type ZipFile } from "yauzl";

export const ZIP_START = "PK\x03\x04";
const END_RECORD = { start: "PK\x05\x06", bytes: 22 };

/** Some web servers add a line end to a download. Office opens such a file, and yauzl does not. */
function unpadded(bytes: Buffer): Buffer {
  const last = bytes.subarray(-2 * END_RECORD.bytes).toString("latin1");
  const padding = new RegExp(`${END_RECORD.start}.{16}\\0\\0([\\s\\0]+)$`, "s").exec(last)?.[1];
  return bytes.subarray(0, bytes.length - (padding?.length ?? 0));
}

export function openZip(source: string | Buffer): Promise<ZipFile> {
  // No part is ever written to disk, so an odd name is no error.
  const options = { decodeStrings: false };
  return typeof source === "string"
    ? yauzl.openPromise(source, options)
    : yauzl.fromBufferPromise(unpadded(source), options);
}
