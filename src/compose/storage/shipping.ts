// Reads the files that go to the VM with the release.
import { readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { Data } from "../fields";
import type { Place } from "../report";
import { isWithin } from "./paths";
import { ShippedFile } from "./shipped-file";

/** A whole release has to fit in a metadata value of 256 KiB. */
const MAX_KIB = 200;
const MAX_ENTRIES = 200;
const DOCKERS_DNS = "127.0.0.11";
const TOO_LARGE = `is too large to ship, at over ${MAX_KIB} KiB or ${MAX_ENTRIES} files; build it into the image`;

/** Why something cannot be shipped. It ends a sentence that starts with the path. */
export class Unshippable extends Error {}

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** A file as one of a service's `files`. `shown` is its path in messages. */
export function shipFile(path: string, shown: string, place: Place): Data | undefined {
  const stats = statOf(path);
  if (!stats?.isFile()) return place.refuse(`${shown} ${stats ? "is no file" : "does not exist"}; create that file`);
  if (stats.size > MAX_KIB * 1024) return place.refuse(`${shown} ${TOO_LARGE}`);
  // As in git, only the right to run it is kept. The rest differs from one checkout to the next.
  const mode = stats.mode & 0o100 ? "0755" : undefined;
  if (!(stats.mode & 0o044)) place.warn(`${shown} becomes readable by every user in the container`);
  try {
    const file = new ShippedFile(path, readFileSync(path));
    if (file.bytes.includes(DOCKERS_DNS)) {
      place.warn(`${shown} names Docker's DNS server, which the VM lacks; the services' names are in /etc/hosts`);
    }
    return { [file.isText ? "content" : "contentBase64"]: file, mode };
  } catch (error) {
    return place.refuse(`${shown} cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
}

/** The files below a small folder, by their paths from it. It stops as soon as the folder turns out to be large. */
export function filesIn(folder: string, skipped: readonly string[] = []): string[] | Unshippable {
  let [entries, bytes] = [0, 0];
  const below = (inner: string): string[] => {
    const path = join(folder, inner);
    if (skipped.includes(path)) return [];
    const stats = statSync(path);
    if (!isWithin(realpathSync(path), realpathSync(folder))) {
      throw new Unshippable(`has a link, ${inner}, that leads out of it; bind the link's target instead`);
    }
    bytes += stats.isFile() ? stats.size : 0;
    if (++entries > MAX_ENTRIES || bytes > MAX_KIB * 1024) throw new Unshippable(TOO_LARGE);
    if (!stats.isDirectory()) return [inner];
    return readdirSync(path).flatMap((name) => below(posix.join(inner, name)));
  };
  try {
    return below("").sort();
  } catch (error) {
    return error instanceof Unshippable ? error : new Unshippable(`cannot be read (${(error as Error).message})`);
  }
}
