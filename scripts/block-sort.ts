// Compression in the manner of bzip2, which a VM's Python may lack. It is a fifth smaller than gzip for the agent, and
// src/agent/unpack.py undoes it with zlib alone.

// Node's own zlib gives different bytes on different versions and CPUs, and these bytes are the agent's version.
import { constants, deflate } from "pako";

/** No UTF-8 holds this byte, so it marks the text's end, and sorts last. */
const END = 0xff;
const LONGEST_RUN = 255;

export function compress(text: string): Uint8Array {
  const { bytes, lengths } = runsOf(burrowsWheeler(Buffer.concat([Buffer.from(text), Buffer.of(END)])));
  // Nothing is left that repeats, so deflate serves only for its Huffman codes.
  return deflate(Uint8Array.from([...moveToFront(bytes), ...lengths]), { strategy: constants.Z_HUFFMAN_ONLY });
}

/** The bytes in the order of the text that follows each, which brings equal ones together. */
function burrowsWheeler(text: Uint8Array): number[] {
  const starts = Array.from(text.keys()).sort((left, right) => {
    while (left !== right && text[left] === text[right]) {
      left++;
      right++;
    }
    return text[left] - text[right];
  });
  return starts.map((start) => (start === 0 ? END : text[start - 1]));
}

function runsOf(sequence: number[]): { bytes: number[]; lengths: number[] } {
  const bytes: number[] = [];
  const lengths: number[] = [];
  for (const byte of sequence) {
    const last = bytes.length - 1;
    if (bytes[last] === byte && lengths[last] < LONGEST_RUN) lengths[last]++;
    else {
      bytes.push(byte);
      lengths.push(1);
    }
  }
  return { bytes, lengths };
}

/** Each byte as its rank among those last seen, which is mostly a small number. */
function moveToFront(bytes: number[]): number[] {
  const recent = Array.from({ length: 256 }, (_, byte) => byte);
  return bytes.map((byte) => {
    const rank = recent.indexOf(byte);
    recent.copyWithin(1, 0, rank)[0] = byte;
    return rank;
  });
}
