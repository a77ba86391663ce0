// A project's mounts. Services share them, so they are worked out together.
import { posix } from "node:path";
import { combined, isData, mapValues, type Part } from "../fields";
import { handled, idle, type Key, type Keys, leftOut, mapKeys, nested, refused } from "../keys";
import type { Mount, Project } from "../reading/model";
import type { Place } from "../report";
import { mebibytes } from "../units";
import { type Bind, Binds, locate } from "./binds";
import { isWithin, volumeName, wayTo } from "./paths";

const openToAll = idle("every user of the container may write to a folder in memory");
const noLabels = idle("a named volume is a plain folder");

const MOUNT_KEYS: Keys = {
  type: handled,
  source: handled,
  written: handled,
  target: handled,
  read_only: handled,
  consistency: idle("it is for Docker Desktop"),
  bind: nested({
    propagation: handled,
    create_host_path: handled,
    recursive: refused("a bind always has the mounts below it; remove it", "enabled"),
    selinux: idle("the VM has no SELinux"),
  }),
  volume: nested({
    labels: noLabels,
    nocopy: leftOut("a new volume is filled from the image"),
    subpath: refused("a volume is mounted whole; give that folder a volume of its own"),
  }),
  tmpfs: nested({ size: handled, mode: openToAll }),
  // Its type is refused.
  image: handled,
};

const notCopied: Key = (_value, place) =>
  place.warn("becomes a named volume of the VM, and its contents are not copied");

/** For a top-level volume. */
export const VOLUME_DEFINITION_KEYS: Keys = {
  name: handled,
  external: notCopied,
  driver: refused("a named volume is a folder on the VM's disk; remove it", "local"),
  driver_opts: (options: { o?: string }, place, context) =>
    /\bbind\b/.test(options.o ?? "")
      ? notCopied(options as never, place, context)
      : place.refuse("cannot be honoured: mount that under /mnt/disks in a boot script and bind it, or use tmpfs"),
  labels: noLabels,
};

/** A mount, and the service that declares it. */
interface Declared {
  readonly mount: Mount | Bind;
  readonly owner: string;
  readonly place: Place;
}

export class Storage {
  private readonly mounts: Record<string, Declared[]>;
  private readonly binds: Binds;
  /** What each named volume stands for. */
  private readonly owners = new Map<string, string>();

  /** @param own each service's `x-container-vm`, whose volumes and files take the place of Compose's */
  constructor(
    private readonly project: Project,
    private readonly folder: string,
    own: Record<string, Part>,
    private readonly place: Place,
  ) {
    this.mounts = mapValues(own, (fields, name) => {
      const mounts = this.declaredFor(name).filter(({ mount }) => !hasOwnAt(mount.target, fields));
      return mounts.filter(({ mount }) => !mounts.some((other) => isSeenThrough(mount, other.mount)));
    });
    const binds = Object.values(this.mounts).flatMap((all) => all.map(({ mount }) => mount).filter(isBind));
    this.binds = new Binds(binds, folder, (...args) => this.claim(...args));
  }

  volumesOf(service: string): Part {
    // What is mounted deeper hides what another mount has there.
    const outermostFirst = this.mounts[service].toSorted((a, b) => depthOf(a.mount) - depthOf(b.mount));
    return outermostFirst.reduce<Part>(
      (above, declared) => combined([withoutFilesAt(declared.mount.target, above), this.map(declared)]),
      {},
    );
  }

  /** Each entry is a path, and maybe options as `mount` takes them. */
  tmpfs(entries: string[], place: Place): Part {
    const volumes = entries.map((entry) => {
      const [target, options = ""] = entry.split(":");
      const sizeMib = mebibytes(/\bsize=([^,]+)/.exec(options)?.[1]);
      const others = options.split(",").filter((each) => !/^(ro|rw|exec|mode=1777|)$/.test(each));
      for (const option of others.filter((each) => !(sizeMib && each.startsWith("size=")))) {
        place.warn(`${option} is left out, so every user of the container may write and run programs there`);
      }
      return inMemory(target, sizeMib, options.split(",").includes("ro"));
    });
    return { volumes };
  }

  /** With those of `volumes_from` first. Compose refuses a cycle. */
  private declaredFor(owner: string): Declared[] {
    const { volumes = [], volumes_from = [] } = this.project.services![owner];
    const place = this.place.at(owner);
    const borrowed = volumes_from.flatMap((entry) => {
      const [lender, access] = entry.split(":");
      if (!Object.hasOwn(this.project.services!, lender)) {
        return place.at("volumes_from").refuse(`${entry} is no service of this file; share a named volume`) ?? [];
      }
      place.at("volumes_from").warn("takes only the volumes that the file lists, and no VOLUME of the image");
      return this.declaredFor(lender)
        .filter(({ mount }) => mount.type !== "tmpfs" && !volumes.some(({ target }) => target === mount.target))
        .map((each) => (access === "ro" ? { ...each, mount: { ...each.mount, read_only: true } } : each));
    });
    const declared = volumes.map((mount): Declared => {
      mapKeys(MOUNT_KEYS, mount, place.at("volumes"), undefined);
      const located = mount.type === "bind" ? locate(mount, this.folder) : mount;
      return { mount: located, owner, place: place.at("volumes") };
    });
    return [...borrowed, ...declared];
  }

  private map({ mount, owner, place }: Declared): Part | undefined {
    const { type, source, target, read_only, tmpfs } = mount;
    if (isBind(mount)) return this.binds.map(mount, place);
    if (type === "tmpfs") return { volumes: [inMemory(target, mebibytes(tmpfs?.size), read_only)] };
    if (type !== "volume") return place.refuse(`${target} is of type ${type}; use a volume, a bind or tmpfs`);
    // Compose hands an anonymous volume on to the service's next container, so its data lasts too.
    const name = source ? this.nameOf(source) : volumeName(owner, target);
    const named = this.claim(name, source ? `the volume ${name}` : `${target} of ${owner}`, place);
    return { volumes: [{ mountPath: target, readOnly: read_only, named }] };
  }

  /** Its key, as its `name` has the project folder's in it. Two keys with one `name` are one volume. */
  private nameOf(key: string): string {
    const { volumes = {} } = this.project;
    const first = Object.keys(volumes).find((other) => volumes[other].name === volumes[key].name)!;
    return /^[A-Za-z0-9].{0,62}$/.test(first) ? first : volumeName("volume", first);
  }

  private claim(name: string, owner: string, place: Place): string {
    const other = this.owners.get(name) ?? owner;
    if (other !== owner) place.refuse(`${owner} and ${other} would both be the named volume ${name}; rename one`);
    this.owners.set(name, other);
    return name;
  }
}

function inMemory(target: string, sizeMib?: number, readOnly?: boolean): object {
  return { mountPath: target, readOnly, memory: { name: volumeName(target), sizeMib }, disposable: true };
}

function isBind(mount: Mount): mount is Bind {
  return mount.type === "bind";
}

function depthOf({ target }: Mount): number {
  return target.split("/").length;
}

/** Whether a bind only repeats what an outer one shows at that path. */
function isSeenThrough(inner: Mount, outer: Mount): boolean {
  if (inner === outer || !isBind(inner) || !isBind(outer) || inner.read_only !== outer.read_only) return false;
  const isBelow = inner.source !== outer.source && isWithin(inner.source, outer.source);
  return isBelow && inner.target === posix.join(outer.target, wayTo(inner.source, outer.source));
}

function hasOwnAt(target: string, { volumes, files }: Part): boolean {
  const file = isData(files) && files[target];
  const isWholeFile = isData(file) && ["content", "contentBase64", "secret"].some((source) => source in file);
  return isWholeFile || (Array.isArray(volumes) && volumes.some((volume) => volume?.mountPath === target));
}

function withoutFilesAt(target: string, part: Part): Part {
  const files = Object.entries(part.files ?? {}).filter(([path]) => !isWithin(path, target));
  return { ...part, files: Object.fromEntries(files) };
}
