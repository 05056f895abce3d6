import photon from "@silvia-odwyer/photon-node";
import { greyPng } from "@skapi/testkit/png";
import { imageDimensionsFromData } from "image-dimensions";
import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { withImagesFitted } from "./fit.ts";

async function fit(bytes, mediaType = "image/png", signal = new AbortController().signal) {
  const given = { text: "It follows.", images: [{ mediaType, bytes }] };
  const { text, images } = await withImagesFitted(given, signal);
  return { text, image: images[0] };
}
const wide = photon.PhotonImage.new_from_byteslice(greyPng(4000, 100));

test("a small image goes as it is, with the type that its content has", async () => {
  const bytes = greyPng(2000, 10);
  expect((await fit(bytes, "image/jpeg")).image).toEqual({ mediaType: "image/png", bytes });
});

test.for([
  ["png", wide.get_bytes(), "png"],
  ["jpeg", wide.get_bytes_jpeg(80), "jpeg"],
  ["webp", wide.get_bytes_webp(), "png"],
])("a large %s keeps its shape, and the model is told its size", async ([, bytes, type]) => {
  const { text, image } = await fit(bytes);
  expect(imageDimensionsFromData(image.bytes)).toEqual({ width: 2000, height: 50, type });
  expect([image.mediaType, text]).toEqual([
    `image/${String(type)}`,
    expect.stringContaining("4000 by 100"),
  ]);
});

test("an image of too many bytes is made lighter", async () => {
  const noise = new photon.PhotonImage(randomBytes(1100 * 1100 * 4), 1100, 1100).get_bytes();
  const { image } = await fit(noise);
  expect([noise.length > 4e6, image.bytes.length < 3e6]).toEqual([true, true]);
});

test("one that claims too many pixels is not decoded, and a damaged one harms no other", async () => {
  expect(await fit(greyPng(60_000, 60_000, 1))).toEqual({
    text: expect.stringContaining("megapixels"),
  });
  expect(await fit(greyPng(3000, 3000, 1))).toEqual({ text: expect.stringContaining("could not") });
  expect((await fit(greyPng(3000, 1))).image).toBeDefined();
});

test("scaling ends with its call", async () => {
  await expect(
    fit(greyPng(3000, 1), "image/png", AbortSignal.abort(new Error("Over."))),
  ).rejects.toThrow("Over.");
});
