// Compose does not say whether a writable bind is shipped with the app or written by it. These signs tell.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { filesIn, statOf, Unshippable } from "./shipping";

const DATA_FOLDER = /(data|(^|[_.-])(db|databases?|storage|uploads?|media|logs?|backups?|cache|state))$/i;
const DATA_FILE = /(\.(db|sqlite3?|rdb|aof|wal|log|pid|sock)|^PG_VERSION|^acme\.json)$/i;
const PLACE_FOR_DATA = /^\/var\/lib\/[^/]+\/?$/;
const PLACE_FOR_SETTINGS = /^\/(etc\/(?!letsencrypt)|docker-entrypoint)/;
const WEB_ASSET = /\.(png|jpe?g|gif|ico|webp|avif|woff2?|ttf|otf|pdf|wasm)$/i;
const KEEPS_FOLDER = /^\.(gitkeep|keep|gitignore|DS_Store)$/;
const FILE_NAME =
  /(\.(conf|cnf|cfg|ini|ya?ml|json|toml|xml|hcl|sh|sql|pem|crt|key|env|txt|js|py|rb|php|properties|html|template)|file)$/;

/** For what may not exist. */
export function looksLikeFile(path: string, target: string): boolean {
  const stats = statOf(path);
  return stats ? !stats.isDirectory() : namesFile(path) || (extname(path) !== "" && namesFile(target));
}

export function namesFile(path: string): boolean {
  return FILE_NAME.test(basename(path)) || isDataFile(path);
}

export function isDataFile(path: string): boolean {
  return DATA_FILE.test(basename(path));
}

/** The verdict should be the same in a fresh checkout as after the stack has run on a laptop. */
export function holdsData(folder: string, target: string, project: string): boolean {
  if (!statOf(folder) || (isIgnored(folder, project) && !isIgnored(project, project))) return true;
  const isNamedSo = [folder, target].some((path) => DATA_FOLDER.test(basename(path))) || PLACE_FOR_DATA.test(target);
  if (isNamedSo && !PLACE_FOR_SETTINGS.test(target)) return true;
  const files = filesIn(folder);
  if (files instanceof Unshippable) return !isTracked(folder, project) && !PLACE_FOR_SETTINGS.test(target);
  const content = files.filter((file) => !KEEPS_FOLDER.test(basename(file)));
  if (content.length === 0 || content.some(isDataFile)) return true;
  return content.some((file) => isOpaque(join(folder, file))) && !isTracked(folder, project);
}

function isOpaque(file: string): boolean {
  try {
    return !statOf(file)?.isFile() || (!WEB_ASSET.test(file) && readFileSync(file).includes(0));
  } catch {
    // A container wrote it, as a user of its own.
    return true;
  }
}

function isIgnored(path: string, project: string): boolean {
  return git(project, "check-ignore", "--", path).length > 0;
}

function isTracked(folder: string, project: string): boolean {
  return git(project, "ls-files", "--", folder).some((file) => !KEEPS_FOLDER.test(basename(file)));
}

/** Its lines. There are none outside a repository, or without git. */
function git(cwd: string, ...args: string[]): string[] {
  return (spawnSync("git", args, { cwd, encoding: "utf8" }).stdout ?? "").split("\n").filter(Boolean);
}
