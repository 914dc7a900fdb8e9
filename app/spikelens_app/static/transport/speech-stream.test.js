import assert from "node:assert/strict";
import { test } from "node:test";

import { SpeechStream } from "./speech-stream.js";

/** A stream on fake sockets, whose blocks last half a second and hold their own index. */
function createFixture() {
  const sockets = [];
  const words = [];
  const gaps = [];
  const stream = new SpeechStream({
    sampleRate: 2,
    getModel: () => ({ name: "default" }),
    onWord: ({ start, end }) => words.push([start, end]),
    onGap: (start, end) => gaps.push([start, end]),
    onError: (error) => assert.fail(error),
    openSocket() {
      const socket = {
        readyState: 0,
        bufferedAmount: 0,
        blockIndices: [],
        send: (data) => typeof data === "string" || socket.blockIndices.push(data[0]),
        close: () => (socket.readyState = 3),
        open: () => Object.assign(socket, { readyState: 1 }).onopen(),
        reply(seconds, spans = []) {
          const newWords = spans.map(([start, end]) => ({ start, end, raster: { start } }));
          socket.onmessage({ data: JSON.stringify({ seconds, words: newWords }) });
        },
      };
      sockets.push(socket);
      return socket;
    },
  });
  let blockIndex = 0;
  const capture = (seconds) => {
    for (let count = 0; count < seconds * 2; count++) stream.push(Int16Array.of(blockIndex++));
  };
  return { stream, sockets, words, gaps, capture };
}

test("audio captured before the socket opens is sent in order", () => {
  const { sockets, capture } = createFixture();
  capture(1);
  sockets[0].open();
  capture(0.5);
  assert.deepEqual(sockets[0].blockIndices, [0, 1, 2]);
});

test("a reconnection replays recent audio and reports each word once", () => {
  const { sockets, words, gaps, capture } = createFixture();
  capture(6);
  sockets[0].open();
  sockets[0].reply(6, [[4, 4.5]]);
  sockets[0].onclose();
  capture(1);
  sockets[1].open();
  assert.deepEqual(sockets[1].blockIndices, [4, 5, 6, 7, 8, 9, 10, 11, 12, 13]);
  sockets[1].reply(5, [
    [2, 2.5],
    [3.75, 4.25],
  ]);
  assert.deepEqual(words, [
    [4, 4.5],
    [5.75, 6.25],
  ]);
  assert.deepEqual(gaps, []);
});

test("a long backlog becomes a gap, and the word that it cut is dropped", () => {
  const { sockets, words, gaps, capture } = createFixture();
  capture(0.5);
  sockets[0].open();
  capture(9);
  assert.deepEqual(gaps, [[0, 8.5]]);
  assert.equal(sockets[0].readyState, 3);
  sockets[1].open();
  assert.deepEqual(sockets[1].blockIndices, [17, 18]);
  sockets[1].reply(1, [
    [0, 0.25],
    [0.5, 1],
  ]);
  assert.deepEqual(words, [[9, 9.5]]);
});

test("a full send buffer delays blocks without skipping any", () => {
  const { sockets, capture } = createFixture();
  capture(0.5);
  sockets[0].open();
  sockets[0].bufferedAmount = 1e6;
  capture(1);
  assert.deepEqual(sockets[0].blockIndices, [0]);
  sockets[0].bufferedAmount = 0;
  capture(0.5);
  assert.deepEqual(sockets[0].blockIndices, [0, 1, 2, 3]);
});

test("the status tells a slow server from a silent one", () => {
  const { stream, sockets, capture } = createFixture();
  capture(1);
  sockets[0].open();
  assert.equal(stream.status, "ok");
  capture(2);
  assert.equal(stream.status, "offline");
  sockets[0].reply(1);
  assert.equal(stream.status, "slow");
  sockets[0].reply(3);
  assert.equal(stream.status, "ok");
});
