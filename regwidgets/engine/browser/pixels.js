// Turns an image operation into pixels: sent as they are, or summed from factors.

const SUMS_KEPT = 4;

/** Adds `sign` times terms `start` to `stop` to `sum`, which holds one plane a channel. */
function addTerms(sum, factors, op, start, stop, sign) {
  const [rows, columns] = op.size;
  const left = factors.blob(factors.left, Int16Array);
  const right = (factors.wideRight ??= new Float64Array(factors.blob(factors.right, Int16Array)));
  const weights = factors.blob(factors.weights, Float64Array);
  for (let channel = 0; channel < op.channels; channel++) {
    const last = channel * factors.terms + stop - 1;
    // Four terms a pass over the picture; past the last term the weight is zero.
    for (let first = channel * factors.terms + start; first <= last; first += 4) {
      const terms = [0, 1, 2, 3].map((k) => Math.min(first + k, last));
      const [w0, w1, w2, w3] = terms.map((t, k) => (first + k <= last ? sign * weights[t] : 0));
      const [l0, l1, l2, l3] = terms.map((t) => t * rows);
      const [r0, r1, r2, r3] = terms.map((t) => t * columns);
      for (let i = 0, at = channel * rows * columns; i < rows; i++) {
        const a = w0 * left[l0 + i],
          b = w1 * left[l1 + i];
        const c = w2 * left[l2 + i],
          d = w3 * left[l3 + i];
        for (let j = 0; j < columns; j++) {
          sum[at++] +=
            a * right[r0 + j] + b * right[r1 + j] + c * right[r2 + j] + d * right[r3 + j];
        }
      }
    }
  }
}

/** The sum of an operation's terms, reached from the last sum drawn in the same place. */
function sumTerms(factors, op) {
  const [start, stop] = op.terms;
  const sums = (factors.sums ??= new Map());
  const place = op.place.join();
  if (!sums.has(place)) {
    if (sums.size >= SUMS_KEPT) sums.clear();
    const values = new Float64Array(op.channels * op.size[0] * op.size[1]);
    sums.set(place, { values, start: 0, stop: 0 });
  }
  const sum = sums.get(place);
  if (Math.abs(sum.start - start) + Math.abs(sum.stop - stop) >= stop - start) {
    sum.values.fill(0);
    sum.start = sum.stop = start;
  }
  const move = (from, to, sign) =>
    addTerms(
      sum.values,
      factors,
      op,
      Math.min(from, to),
      Math.max(from, to),
      to > from ? sign : -sign,
    );
  move(sum.stop, stop, 1);
  move(sum.start, start, -1);
  Object.assign(sum, { start, stop });
  return sum.values;
}

function levelsOfTerms(factors, op) {
  const sum = sumTerms(factors, op);
  const [low, high] = op.range;
  const { channels } = op;
  const gain = 256 / (high - low || 1);
  const cells = sum.length / channels;
  const levels = new Uint8Array(sum.length);
  for (let channel = 0; channel < channels; channel++) {
    for (let i = 0, from = channel * cells, to = channel; i < cells; i++, to += channels) {
      const level = (sum[from + i] - low) * gain;
      levels[to] = level < 0 ? 0 : level > 255 ? 255 : level;
    }
  }
  return levels;
}

export function imageData(op, blob, assets) {
  const [rows, columns] = op.size;
  const levels = op.factors ? levelsOfTerms(assets.get(op.factors), op) : blob(op.pixels);
  const image = new ImageData(columns, rows);
  const pixels = new Uint32Array(image.data.buffer);
  if (op.channels === 4) {
    image.data.set(levels);
  } else if (op.channels === 3) {
    for (let i = 0, j = 0; i < pixels.length; i++, j += 3) {
      pixels[i] = 0xff000000 | (levels[j + 2] << 16) | (levels[j + 1] << 8) | levels[j];
    }
  } else {
    const palette = blob(op.palette, Uint32Array);
    for (let i = 0; i < pixels.length; i++) pixels[i] = palette[levels[i]];
  }
  return image;
}
