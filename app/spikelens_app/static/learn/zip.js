// Writes a ZIP archive of uncompressed text files.

const UTF8_FLAG = 0x800;
const VERSION = 20;
const DOS_DATE = (1 << 5) | 1; // 1 January 1980, the format's earliest.

const CRC_TABLE = Array.from({ length: 256 }, (_, byte) => {
  let remainder = byte;
  for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? 0xedb88320 : 0);
  return remainder;
});

/** @param {Uint8Array} bytes */
export function computeCrc32(bytes) {
  return ~bytes.reduce((crc, byte) => (crc >>> 8) ^ CRC_TABLE[(crc ^ byte) & 0xff], ~0) >>> 0;
}

/** @type {(value: number) => number[]} */
const encodeUint16 = (value) => [value & 0xff, (value >>> 8) & 0xff];
/** @type {(value: number) => number[]} */
const encodeUint32 = (value) => [...encodeUint16(value), ...encodeUint16(value >>> 16)];

/** @param {[string, string][]} files The path and the text of each. */
export function createZip(files) {
  const encoder = new TextEncoder();
  /** @type {BlobPart[]} */
  const parts = [];
  /** @type {number[]} */
  const directory = [];
  let offset = 0;
  for (const [path, text] of files) {
    const [name, content] = [encoder.encode(path), encoder.encode(text)];
    // The local header and the directory entry share these fields.
    const fields = [
      ...[VERSION, UTF8_FLAG, 0, 0, DOS_DATE].flatMap(encodeUint16),
      ...[computeCrc32(content), content.length, content.length].flatMap(encodeUint32),
      ...[name.length, 0].flatMap(encodeUint16),
    ];
    const header = Uint8Array.of(...encodeUint32(0x04034b50), ...fields, ...name);
    parts.push(header, content);
    directory.push(...encodeUint32(0x02014b50), ...encodeUint16(VERSION), ...fields);
    // The comment's length, the disk number and the attributes are zero.
    directory.push(...Array(10).fill(0), ...encodeUint32(offset), ...name);
    offset += header.length + content.length;
  }
  const end = [
    ...encodeUint32(0x06054b50),
    ...[0, 0, files.length, files.length].flatMap(encodeUint16),
    ...[directory.length, offset].flatMap(encodeUint32),
    ...encodeUint16(0),
  ];
  return new Blob([...parts, Uint8Array.from([...directory, ...end])], { type: "application/zip" });
}
