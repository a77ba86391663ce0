// What becomes of a bind: a path of the VM, a named volume, or files that are shipped with the release.
import { join, posix, resolve } from "node:path";
import { combined, type Part } from "../fields";
import type { Mount } from "../reading/model";
import { hasPlaceholder } from "../reading/placeholders";
import type { Place } from "../report";
import { holdsData, isDataFile, looksLikeFile, namesFile } from "./data-signs";
import { isWithin, volumeName, wayTo } from "./paths";
import { filesIn, shipFile, statOf, Unshippable } from "./shipping";
import { hostVolume, isOfSystem } from "./system-paths";

export interface Bind extends Mount {
  /** The absolute path. */
  readonly source: string;
  /** Only what is in or near the project is ever read. The rest is another machine's. */
  readonly origin: "project" | "home" | "host";
  /** Its path for names and messages. It depends on the file alone, so that every machine picks the same volume. */
  readonly shown: string;
}

/** Gives a named volume's name once it is sure to be no other's. */
export type Claim = (name: string, owner: string, place: Place) => string;

export function locate(mount: Mount, project: string): Bind {
  const [source, written] = [resolve(mount.source!), mount.written!];
  if (!/^[~/]/.test(written)) {
    return { ...mount, source, origin: "project", shown: wayTo(source, project).replace(/^(?!\.\.\/)/, "./") };
  }
  const shown = posix.normalize(written).replace(/(?<=.)\/$/, "");
  const outside = written.startsWith("~") ? "home" : "host";
  return { ...mount, source, origin: isWithin(source, project) ? "project" : outside, shown };
}

export class Binds {
  /** The folders that become named volumes, by their paths. */
  private readonly dataFolders: Map<string, Bind>;

  /** @param all every service's, as one folder has to become the same for all that bind it */
  constructor(
    all: readonly Bind[],
    private readonly project: string,
    private readonly claim: Claim,
  ) {
    const folders = all.filter((bind) => this.isUsersFolder(bind));
    const isData = ({ origin, source, target }: Bind): boolean =>
      origin !== "project" || holdsData(source, target, project);
    const written = folders.filter((bind) => !bind.read_only && isData(bind));
    const belongsWith = (data: Bind, bind: Bind): boolean =>
      bind.read_only ? isWithin(bind.source, data.source) && isData(bind) : isWithin(data.source, bind.source);
    const related = folders.filter((bind) => written.some((data) => belongsWith(data, bind)));
    this.dataFolders = new Map(related.map((bind) => [bind.source, bind]));
  }

  private isUsersFolder({ origin, source, shown, target }: Bind): boolean {
    if (origin === "project") return !isWithin(this.project, source) && !looksLikeFile(source, target);
    return !isOfSystem(shown) && !namesFile(source);
  }

  map(bind: Bind, place: Place): Part | undefined {
    const { origin, source, shown, target } = bind;
    if (origin === "host" && isOfSystem(shown)) return hostVolume(shown, bind, place);
    if (/shared|slave/.test(bind.bind?.propagation ?? "")) {
      return place.refuse(`${shown} has a propagation, which only a path of the VM can have; bind a folder under /run`);
    }
    if (hasPlaceholder(source)) return place.refuse(`${shown} has to be known now; give its variable a value`);
    if (origin === "project" && isWithin(this.project, source)) {
      return place.refuse(`${shown} is the whole project; build it into the image, or bind only what the app needs`);
    }
    // A folder's volume is mounted wherever the folder can be seen, so that services still share it.
    const inner = [...this.dataFolders.values()].filter((folder) => isWithin(folder.source, source));
    const volumes = inner.map((folder) => ({
      mountPath: posix.join(target, wayTo(folder.source, source)),
      readOnly: bind.read_only,
      named: this.namedVolume(folder, place),
    }));
    const isOnlyData = this.dataFolders.has(source) || (inner.length > 0 && (origin !== "project" || !statOf(source)));
    if (isOnlyData) return { volumes };
    if (origin === "project") return combined([this.shipped(bind, place), { volumes }]);
    if (origin === "host" && bind.read_only) return hostVolume(shown, bind, place);
    return place.refuse(`the VM has no ${shown}; put it beside the Compose file, or make it one of Compose's secrets`);
  }

  private namedVolume({ origin, source, shown }: Bind, place: Place): string {
    const name = this.claim(volumeName("bind", shown.replace(/^~/, "home").replaceAll("../", "up/")), shown, place);
    const advice = origin === "project" && statOf(source) ? "; to ship them instead, bind it read-only" : "";
    place.warn(`${shown} becomes the named volume ${name}, and its contents are not copied${advice}`);
    return name;
  }

  private shipped({ source, shown, target, read_only }: Bind, place: Place): Part | undefined {
    if (!statOf(source)) return place.refuse(`${shown} does not exist; create it, or remove the bind`);
    const isFile = looksLikeFile(source, target);
    if (isFile && !read_only && isDataFile(source)) {
      return place.refuse(`${shown} holds data, and a shipped file is read-only; bind its folder instead`);
    }
    const names = isFile ? [""] : filesIn(source, [...this.dataFolders.keys()]);
    if (names instanceof Unshippable) return place.refuse(`${shown} ${names.message}`);
    if (!read_only) place.warn(`${shown} is shipped read-only; if the app writes there, use a named volume`);
    const files = names.map((name) => [
      posix.join(target, name),
      shipFile(join(source, name), name ? `${shown}/${name}` : shown, place),
    ]);
    // A bind hides what the image has in that folder, such as nginx's default site. And a write there has to fail, or
    // it would be lost unnoticed.
    const cover = { mountPath: target, readOnly: true, memory: { name: volumeName(target) }, disposable: true };
    return { files: Object.fromEntries(files), volumes: isFile ? [] : [cover] };
  }
}
