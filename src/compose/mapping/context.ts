import type { Secret } from "../../spec/secret";
import type { Part } from "../fields";
import type { Compose } from "../reading/compose";
import type { ComposeService, Project } from "../reading/model";
import type { Storage } from "../storage/storage";

/** What a key's meaning may depend on, besides its value. */
export interface Context {
  readonly name: string;
  readonly service: ComposeService;
  /** The fields of its `x-container-vm`, which win over the keys'. */
  readonly own: Part;
  /** With only the services that run. */
  readonly project: Project & Required<Pick<Project, "services">>;
  readonly compose: Compose;
  readonly storage: Storage;
  readonly secrets: ReadonlyMap<string, Secret>;
}
