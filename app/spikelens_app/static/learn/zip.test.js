import assert from "node:assert/strict";
import { test } from "node:test";

import { computeCrc32, createZip } from "./zip.js";

test("computeCrc32 gives the standard check value", () => {
  assert.equal(computeCrc32(new TextEncoder().encode("123456789")), 0xcbf43926);
});

test("sizes and offsets count UTF-8 bytes", async () => {
  const archive = new DataView(await createZip([["é.txt", "µJ"]]).arrayBuffer());
  const endOffset = archive.byteLength - 22;
  assert.equal(archive.getUint32(18, true), 3);
  assert.equal(archive.getUint16(26, true), 6);
  assert.equal(archive.getUint32(endOffset + 16, true), 30 + 6 + 3);
  assert.equal(archive.getUint32(30 + 6 + 3, true), 0x02014b50);
});
