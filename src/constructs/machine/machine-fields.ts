import { STRUCTURAL_FLAG } from "../../spec/rules";
import type { Fields } from "../../terraform/schema/schema";
import { DECLARATION_FIELDS } from "../declaration/declaration-options";
import { SETTING_FIELDS } from "./settings";
import type { MachineOptions } from "./settings/options";

export const MACHINE_FIELDS: Fields<MachineOptions> = {
  ...DECLARATION_FIELDS,
  ...SETTING_FIELDS,
  resolveImageDigests: STRUCTURAL_FLAG,
};
