import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { MIB } from "@skapi/protocol/units";
import { imageDimensionsFromData } from "image-dimensions";
import pLimit from "p-limit";
import type { ToolImage, ToolResult } from "../offered-tool.ts";

export interface ScaleOrder {
  bytes: Uint8Array;
  side: number;
  maxBytes: number;
  isPhoto: boolean;
}

/** Claude takes no more once a conversation has over 20 images, and no model sees much more. */
const MAX_SIDE = 2000;
/** Providers take 5 MB, in base64. */
const MAX_BYTES = 3.5 * MIB;
/** A file of a few kilobytes can claim any size, and decoding takes several bytes for each pixel. */
const MAX_MEGAPIXELS = 50;

const oneAtATime = pLimit(1);

async function scale(order: ScaleOrder, signal: AbortSignal): Promise<ToolImage> {
  signal.throwIfAborted();
  const file = new URL("./scale-worker.ts", import.meta.url);
  // The library reports a damaged file on its own output too.
  const worker = new Worker(file, { workerData: order, stdout: true, stderr: true });
  try {
    const [picture] = (await once(worker, "message", { signal })) as [ToolImage];
    return picture;
  } finally {
    await worker.terminate();
  }
}

async function fitted(text: string, image: ToolImage, signal: AbortSignal): Promise<ToolResult> {
  const found = imageDimensionsFromData(image.bytes);
  if (!found)
    return image.bytes.length <= MAX_BYTES
      ? { text, images: [image] }
      : { text: `${text} [It cannot be read.]` };
  const { bytes } = image;
  const { width, height, type } = found;
  // The type is by the content, since a provider refuses a JPEG that is said to be a PNG.
  if (Math.max(width, height) <= MAX_SIDE && bytes.length <= MAX_BYTES)
    return { text, images: [{ mediaType: `image/${type}`, bytes }] };
  const size = `${width} by ${height} pixels`;
  if (width * height > MAX_MEGAPIXELS * 1e6)
    return { text: `${text} [It cannot be shown: ${size} is over ${MAX_MEGAPIXELS} megapixels.]` };
  const order = { bytes, side: MAX_SIDE, maxBytes: MAX_BYTES, isPhoto: type === "jpeg" };
  try {
    const scaled = await oneAtATime(() => scale(order, signal));
    return { text: `${text} [It has ${size}, and is shown reduced.]`, images: [scaled] };
  } catch {
    signal.throwIfAborted();
    return { text: `${text} [It cannot be shown: it has ${size}, and could not be scaled down.]` };
  }
}

/** A tool's result with each image made small enough for any provider, or a word on why it cannot be. */
export async function withImagesFitted(
  { text, images = [] }: ToolResult,
  signal: AbortSignal,
): Promise<ToolResult> {
  const result = { text, images: [] as ToolImage[] };
  for (const image of images) {
    const one = await fitted(result.text, image, signal);
    result.text = one.text;
    result.images.push(...(one.images ?? []));
  }
  return result;
}
