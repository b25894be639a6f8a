/** Answers each picture, in order, with its JPEG or with null. */

const canvas = new OffscreenCanvas(1, 1);
let turn = Promise.resolve();

self.onmessage = ({ data }) => {
  turn = turn
    .then(() => encode(data))
    .then(postMessage, () => postMessage(null))
    .finally(() => data.picture.close());
};

/** @param {{picture: VideoFrame, crop: import("./protocol.js").Crop, quality: number}} request */
async function encode({ picture, crop, quality }) {
  if (canvas.width !== crop.width) canvas.width = crop.width;
  if (canvas.height !== crop.height) canvas.height = crop.height;
  const context = canvas.getContext("2d", { alpha: false, willReadFrequently: true });
  context?.drawImage(picture, -crop.left, -crop.top, crop.wholeWidth, crop.wholeHeight);
  const jpeg = await canvas.convertToBlob({ type: "image/jpeg", quality });
  return jpeg.arrayBuffer();
}
