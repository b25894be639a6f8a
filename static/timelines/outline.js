/**
 * Trace the eyes, irises, brows and lips as the context's path, in pixels of the camera's picture.
 * @param {CanvasRenderingContext2D} context
 * @param {Record<string, number>} curves how many points each curve has, in order
 * @param {number[]} tenths x and y of each point, in tenths of a pixel; null in a curve that was not found
 */
export function traceOutline(context, curves, tenths) {
  context.beginPath();
  let next = 0;
  for (const [name, count] of Object.entries(curves)) {
    if (tenths[next] === null) {
      next += 2 * count;
      continue;
    }
    const points = Array.from({ length: count }, () => ({ x: tenths[next++] / 10, y: tenths[next++] / 10 }));
    if (name.endsWith("iris")) {
      const [side, , opposite] = points;
      const [x, y] = [(side.x + opposite.x) / 2, (side.y + opposite.y) / 2];
      const radius = Math.hypot(side.x - x, side.y - y);
      context.moveTo(x + radius, y);
      context.arc(x, y, radius, 0, 2 * Math.PI);
    } else {
      context.moveTo(points[0].x, points[0].y);
      for (const { x, y } of points) context.lineTo(x, y);
      context.closePath();
    }
  }
}
