import type { Secret } from "../spec/secret";

/** How to read a Compose file. A relative path starts at the working directory. */
export interface ComposeOptions {
  /**
   * More Compose files, each of which overrides those before it, as with `docker compose --file`.
   * @default - none, not even `compose.override.yaml`
   */
  readonly overrides?: string[];
  /**
   * The profiles whose services are to run too.
   * @default - Compose's
   */
  readonly profiles?: string[];
  /**
   * The files with the values of the Compose file's variables.
   * @default - the `.env` beside the Compose file
   */
  readonly envFiles?: string[];
  /**
   * Secrets by the name of the variable, or of the Compose secret, whose place they take.
   * @default - none
   */
  readonly secrets?: Record<string, Secret>;
  /**
   * Values for the Compose file's variables, by name. They may be tokens, such as a Terraform variable's.
   * @default - Compose's
   */
  readonly variables?: Record<string, string>;
  /**
   * Whether to hold back the warnings about what works otherwise than under Compose.
   * @default false
   */
  readonly quiet?: boolean;
}
