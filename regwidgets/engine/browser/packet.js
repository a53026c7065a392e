// Reads what packet.py writes.

/** The frames and assets in `view`. Each holds `blob(index, Type)`, which gives its arrays. */
export function unpack(view) {
  // A copy, because hosts hand over buffers at any alignment.
  const buffer = view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength);
  const padded = (size) => Math.ceil(size / 8) * 8;
  const headerSize = new DataView(buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 8, headerSize)));
  let end = 8 + padded(headerSize);
  const starts = header.sizes.map((size) => (end += padded(size)) - padded(size));
  const blob = (index, Type = Uint8Array) =>
    index === undefined
      ? null
      : new Type(buffer, starts[index], header.sizes[index] / Type.BYTES_PER_ELEMENT);
  const { frames, assets } = header.content;
  const parts = [...frames, ...Object.values(assets)];
  for (const part of parts) Object.assign(part, { blob, bytes: buffer.byteLength / parts.length });
  return header.content;
}
