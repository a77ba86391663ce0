import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { extract } from "tar-stream";

export interface ArchiveFile {
  /** Where it was unpacked to. */
  readonly file: string;
  readonly digest: string;
  readonly size: number;
}

export const howToSave = "make one with `docker save IMAGE -o FILE`, or tar an OCI layout";

const magicNumbers = { gzip: "1f8b", zstd: "28b52ffd", xz: "fd377a58", bzip2: "425a68" };
const maximumLinkDepth = 8;

export async function compressionOf(file: string): Promise<string | undefined> {
  const start = (await buffer(createReadStream(file, { end: 3 }))).toString("hex");
  return Object.entries(magicNumbers).find(([, magic]) => start.startsWith(magic))?.[0];
}

/** The files of a tar archive. They are unpacked under numbers, so no name or link in it can lead out of the folder. */
export class ArchiveFiles {
  static async unpack(archive: string, directory: string): Promise<ArchiveFiles> {
    const stats = statSync(archive, { throwIfNoEntry: false });
    if (!stats) throw new Error(`there is no such file; ${howToSave}`);
    if (stats.isDirectory()) throw new Error("it is a folder; pack an OCI layout with `tar -cf FILE -C FOLDER .`");
    if (!stats.isFile()) throw new Error(`it is a pipe or a device, not a file; ${howToSave}`);
    const compression = await compressionOf(archive);
    if (compression && compression !== "gzip") {
      throw new Error(`it is compressed with ${compression}; decompress it, or use gzip`);
    }

    const files = new ArchiveFiles();
    const entries = extract();
    const source = createReadStream(archive, { highWaterMark: 2 ** 20 });
    const reading = compression ? pipeline(source, createGunzip(), entries) : pipeline(source, entries);
    await Promise.all([reading, files.addAll(entries, directory)]).catch((error: NodeJS.ErrnoException) => {
      if (error.syscall) throw error;
      throw new Error(`it is not a tar archive, or is cut short; ${howToSave}`, { cause: error });
    });
    return files;
  }

  private readonly files = new Map<string, ArchiveFile>();
  private readonly links = new Map<string, string>();

  /** Follows links, with which `docker save` stores a repeated layer. */
  find(path: string): ArchiveFile | undefined {
    let target = normalise(path);
    for (let depth = 0; depth < maximumLinkDepth; depth++) target = this.links.get(target) ?? target;
    return this.files.get(target);
  }

  get(path: string): ArchiveFile {
    const found = this.find(path);
    if (!found) throw new Error(`it lacks ${path}, which the image needs; save the image again`);
    return found;
  }

  json(path: string): unknown {
    const { file } = this.get(path);
    try {
      return JSON.parse(readFileSync(file, "utf8"));
    } catch {
      throw new Error(`its ${path} is not JSON; ${howToSave}`);
    }
  }

  private async addAll(entries: ReturnType<typeof extract>, directory: string): Promise<void> {
    let count = 0;
    for await (const entry of entries) {
      const { name, type, linkname } = entry.header;
      const path = normalise(name);
      if (type === "file") {
        this.files.set(path, await save(entry, join(directory, String(count++))));
      } else {
        if (linkname) this.links.set(path, posix.resolve(type === "symlink" ? posix.dirname(path) : "/", linkname));
        entry.resume();
      }
    }
  }
}

async function save(content: AsyncIterable<unknown>, file: string): Promise<ArchiveFile> {
  const hash = createHash("sha256");
  async function* hashed(): AsyncGenerator<Buffer> {
    for await (const chunk of content as AsyncIterable<Buffer>) {
      hash.update(chunk);
      yield chunk;
    }
  }
  await pipeline(hashed, createWriteStream(file));
  return { file, size: statSync(file).size, digest: `sha256:${hash.digest("hex")}` };
}

function normalise(path: string): string {
  return posix.resolve("/", path);
}
