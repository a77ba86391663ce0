import { dockerHub } from "../hosts";
import { parseReference } from "../reference";

const digest = `sha256:${"a".repeat(64)}`;

test.each([
  ["postgres:16", { host: dockerHub, repository: "library/postgres", tag: "16" }],
  ["docker.io/library/x", { host: dockerHub, repository: "library/x", tag: "latest" }],
  ["index.docker.io/acme/x:1.2", { host: dockerHub, repository: "acme/x", tag: "1.2" }],
  ["my.app:V1", { host: dockerHub, repository: "library/my.app", tag: "V1" }],
  [`ghcr.io/a/b@${digest}`, { host: "ghcr.io", repository: "a/b", digest }],
  [
    `asia-east1-docker.pkg.dev/p/r/i:1@${digest}`,
    { host: "asia-east1-docker.pkg.dev", repository: "p/r/i", tag: "1", digest },
  ],
])("%s is read as Docker reads it", (text, reference) => expect(parseReference(text)).toEqual(reference));

test.each(["", "Postgres", "a b", "app:", "https://ghcr.io/a", "app@sha256:12"])("%j is no reference", (text) =>
  expect(() => parseReference(text)).toThrow(`"${text}" is not an image reference; use`),
);

test.each(["localhost/app", "localhost:5000/app", "registry.example.com:5000/app", "10.0.0.1/app"])(
  "the host of %s cannot be stood in for",
  (text) => expect(() => parseReference(text)).toThrow("use a host name with no port"),
);
