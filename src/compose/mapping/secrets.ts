// Variables that stand for secrets. The VM can put a secret only in an env variable or a file.
import { holdsPassword, namesPassword } from "../../spec/passwords";
import type { Secret } from "../../spec/secret";
import { snakeCase } from "../../terraform/staged/expression";
import { type Data, isData, mapValues } from "../fields";
import { hasPlaceholder, type Placeholders } from "../reading/placeholders";
import type { Place } from "../report";
import { ShippedFile } from "../storage/shipped-file";

/** The end of this text is in a URL's user name, password or query. */
const IN_URL = /:\/\/([^\s/@]*|\S*[?&][^\s&=]+=)$/;
const METADATA = "anyone who can read the VM's metadata or Terraform's state can read it";
/** Compose's names for the fields that it calls otherwise. */
const KEYS: Record<string, string> = {
  command: "entrypoint",
  args: "command",
  env: "environment",
  healthCheck: "healthcheck",
};

export class SecretVariables {
  constructor(
    private readonly secrets: ReadonlyMap<string, Secret>,
    private readonly placeholders: Placeholders,
  ) {}

  /** A service, a sidecar or a task, with each env value and file that holds a secret taken from Secret Manager. */
  placedIn(container: unknown, place: Place): unknown {
    if (!isData(container)) return container;
    const { env, secrets, files, sidecars, beforeDeploy } = container;
    const placed = { ...container };
    if (isData(env)) {
      const moved = mapValues(env, (value, name) => this.secretFor(value, place.at("environment").at(name)));
      placed.env = mapValues(env, (value, name) => (moved[name] ? null : value));
      if (isData(secrets ?? {})) placed.secrets = { ...moved, ...(secrets as Data) };
    }
    if (isData(files)) placed.files = mapValues(files, (file, path) => this.inFile(file, place.at("files").at(path)));
    for (const [name, inner] of Object.entries({ sidecars, beforeDeploy })) {
      if (!Array.isArray(inner)) continue;
      placed[name] = inner.map((each, index) => this.placedIn(each, place.at(snakeCase(name)).at(index)));
    }
    return placed;
  }

  private inFile(file: unknown, place: Place): unknown {
    const secret = isData(file) && this.secretFor(file.content, place);
    return secret ? { ...file, content: null, secret } : file;
  }

  private secretFor(value: unknown, place: Place): Secret | undefined {
    const names = typeof value === "string" ? this.secretsIn(value) : [];
    if (names.length === 0) return undefined;
    const secret = this.secrets.get(names[0])!;
    if (names.length > 1) {
      place.refuse(`holds ${names.join(" and ")}, and a value can hold only one secret; keep all of it in one secret`);
      return secret;
    }
    const [before, after] = String(value).split(this.placeholders.of(names[0]));
    const isInUrl = IN_URL.test(before) && (/^[^\s/]*@/.test(after) || before.endsWith("="));
    if (isInUrl) place.note("the VM percent-encodes the secret in this URL, so store it as it is");
    return {
      ...secret,
      prefix: before + (secret.prefix ?? ""),
      suffix: (secret.suffix ?? "") + after,
      urlEncode: secret.urlEncode ?? isInUrl,
    };
  }

  private secretsIn(text: string): string[] {
    return this.placeholders.namesIn(text).filter((name) => this.secrets.has(name));
  }

  /** Refuses a secret in any other place, and names each password that is still there. No message quotes a value. */
  reviewService(service: Data, place: Place): void {
    for (const [field, value] of Object.entries(service)) this.review(value, place.at(KEYS[field] ?? snakeCase(field)));
  }

  private review(value: unknown, place: Place, name = ""): void {
    if (Array.isArray(value)) {
      if (value.every((item) => typeof item === "string")) this.review(value.join(" "), place);
      else value.forEach((item, index) => this.review(item, place.at(index)));
    } else if (isData(value)) {
      for (const [key, item] of Object.entries(value)) {
        if (hasPlaceholder(key)) place.at(key).refuse("a mapped variable cannot be part of a name; give it a value");
        this.review(item, place.at(key), /\.(env|environment|options|headers)$/.test(place.path) ? key : "");
      }
    } else if (value instanceof ShippedFile) this.reviewFile(String(value.bytes), place);
    else if (typeof value === "string") this.reviewText(value, place, name);
  }

  private reviewFile(content: string, place: Place): void {
    const advice = `${METADATA}; make it one of Compose's secrets`;
    // As when the project's `.env` is bound into a container.
    const set = content.match(/(?<=^(export )?)\w+(?==["']?[^\s"'$])/gm)?.find((name) => this.secrets.has(name));
    if (set) place.refuse(`sets the secret ${set}, and ${advice}`);
    else if (holdsPassword(content) === true) place.warn(`seems to hold a password or a key, and ${advice}`);
  }

  private reviewText(text: string, place: Place, name: string): void {
    for (const secret of new Set(this.secretsIn(text))) {
      const advice = `put it in environment, and have a shell in the container read it as $$${secret}`;
      place.refuse(`holds the secret ${secret}, which can only be in an env value or a file; ${advice}`);
    }
    const isPassword = (namesPassword(name) === true && !/^(true|false|)$/i.test(text)) || holdsPassword(text) === true;
    if (isPassword && !(this.placeholders.namesIn(text).length > 0 && namesPassword(name))) {
      place.warn(`looks like a password, and ${METADATA}; map its variable to a secret`);
    }
  }
}
