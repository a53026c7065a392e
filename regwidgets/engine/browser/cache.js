// The frames that a view holds, and which of them are still right.

const MAX_BYTES = 96e6;
const MAX_ASSETS = 160;

export const keyOf = (name, value) => `${name}=${JSON.stringify(value)}`;

/** The stops' indices in reading order: the neighbours of `here`, then coarse to fine. */
export function readingOrder(count, here) {
  const rank = (i) =>
    [Math.abs(i - here) === 1, Math.abs(i - here) <= 3, i % 8 === 0, i % 2 === 0, true].indexOf(
      true,
    );
  return [...Array(count).keys()].sort(
    (i, j) => rank(i) - rank(j) || Math.abs(i - here) - Math.abs(j - here),
  );
}

export class Cache {
  frames = new Map();
  assets = new Map();

  /** A frame stays right while nothing has changed but the slider that it belongs to. */
  static isRight(frame, { revision, cause, since }) {
    return frame.revision >= revision || (frame.name === cause && frame.revision >= since);
  }

  prune(status) {
    for (const [key, frame] of this.frames) {
      if (!Cache.isRight(frame, status)) this.frames.delete(key);
    }
  }

  canPaint(frame) {
    const needed = frame.error ? [] : [frame.backdrop, ...frame.ops.map((op) => op.factors)];
    return needed.every((id) => !id || this.assets.has(id));
  }

  /** How much of the memory bound is in use; reading ahead stops at a half. */
  get load() {
    let bytes = 0;
    for (const parts of [this.frames, this.assets]) {
      for (const part of parts.values()) bytes += part.bytes + (part.sums ? 8 * part.bytes : 0);
    }
    return Math.max(bytes / MAX_BYTES, this.assets.size / MAX_ASSETS) / 2;
  }
}
