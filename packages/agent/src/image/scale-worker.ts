// A thread for one image: decoding takes seconds, and WebAssembly never gives its memory back.

import { parentPort, workerData } from "node:worker_threads";
import photon from "@silvia-odwyer/photon-node";
import type { ScaleOrder } from "./fit.ts";

const JPEG_QUALITY = 85;

const { bytes, side, maxBytes, isPhoto } = workerData as ScaleOrder;
const image = photon.PhotonImage.new_from_byteslice(bytes);
const sides = [image.get_width(), image.get_height()];
const factor = Math.min(1, side / Math.max(...sides));
const [width = 1, height = 1] = sides.map((length) => Math.max(1, Math.round(length * factor)));
const scaled = photon.resize(image, width, height, photon.SamplingFilter.Triangle);
const png = isPhoto ? undefined : scaled.get_bytes();
parentPort?.postMessage(
  png && png.length <= maxBytes
    ? { mediaType: "image/png", bytes: png }
    : { mediaType: "image/jpeg", bytes: scaled.get_bytes_jpeg(JPEG_QUALITY) },
);
