/**
 * Return the left, top, width and height that content takes in an element with `object-fit: contain`.
 * @param {Element} element
 * @param {number} width the content's own
 * @param {number} height
 */
export function fittedRectangle(element, width, height) {
  const box = element.getBoundingClientRect();
  const zoom = Math.min(box.width / width, box.height / height);
  const [widthPx, heightPx] = [zoom * width, zoom * height];
  return [box.left + (box.width - widthPx) / 2, box.top + (box.height - heightPx) / 2, widthPx, heightPx];
}
