import { EventEmitter } from "node:events";
import type { Hypervisor } from "../contract";
import { Access } from "./access";
import { ApiServer } from "./api/server";
import { Operations } from "./compute/operations";
import { Store } from "./compute/store";
import { Faults } from "./faults";

/** The state that every service shares. */
export class Cloud {
  readonly faults = new Faults();
  readonly store = new Store();
  /** Emits "change" whenever something may have changed that a VM or a group manager watches, and "instanceDeleted". */
  readonly events = new EventEmitter().setMaxListeners(0);
  readonly access: Access;
  readonly api: ApiServer;
  readonly operations: Operations;
  readonly hostProject: string;

  constructor(
    readonly project: string,
    readonly hypervisor: Hypervisor,
    readonly timeScale: number,
  ) {
    this.hostProject = `${project}-host`;
    this.access = new Access(project, this.faults);
    this.api = new ApiServer(this.access, this.faults);
    this.operations = new Operations(this.api, () => this.events.emit("change"));
  }
}
