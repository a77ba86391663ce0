import { dockerHub } from "./hosts";

export interface Reference {
  readonly host: string;
  readonly repository: string;
  /** Missing only beside a digest. */
  readonly tag?: string;
  readonly digest?: string;
}

const component = "[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*";
const syntax = new RegExp(
  "^(?:(?<host>localhost(?::\\d+)?|[a-z0-9-]+(?:(?:\\.[a-z0-9-]+)+(?::\\d+)?|:\\d+))/)?" +
    `(?<name>${component}(?:/${component})*)(?::(?<tag>\\w[\\w.-]{0,127}))?(?:@(?<digest>sha256:[0-9a-f]{64}))?$`,
);

/** Fills in what Docker would: Docker Hub, its `library`, and `latest`. */
export function readReference(text: string): Reference | undefined {
  const groups: Record<string, string | undefined> = syntax.exec(text)?.groups ?? {};
  const { host = "docker.io", name, digest, tag = digest ? undefined : "latest" } = groups;
  if (name === undefined) return undefined;
  if (host !== "docker.io" && host !== "index.docker.io") return { host, repository: name, tag, digest };
  return { host: dockerHub, repository: name.includes("/") ? name : `library/${name}`, tag, digest };
}

/** A reference under which the sandbox can serve an image. */
export function parseReference(text: string): Reference {
  const reference = readReference(text);
  if (!reference) {
    throw new Error(
      `"${text}" is not an image reference; use [HOST/]NAME[:TAG], lower case up to the tag, as in postgres:16`,
    );
  }
  if (/^localhost$|^[\d.]+$|:/.test(reference.host)) {
    throw new Error(
      `"${text}": the sandbox cannot stand in for ${reference.host}; use a host name with no port, such as registry.example.com`,
    );
  }
  return reference;
}
