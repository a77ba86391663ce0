// The top-level keys of the Compose specification.
import type { Secret } from "../../spec/secret";
import { mapValues, type Part } from "../fields";
import { handled, type Key, type Keys, mapKeys, nested } from "../keys";
import type { Compose } from "../reading/compose";
import type { ComposeService, Project } from "../reading/model";
import type { Report } from "../report";
import { Storage, VOLUME_DEFINITION_KEYS } from "../storage/storage";
import { EXTENSION, ownFields } from "./extension";
import { FILE_DEFINITION_KEYS } from "./files";
import { NETWORK_DEFINITION_KEYS, warnOfLiftedIsolation } from "./network";
import { mapService } from "./service";

const PROJECT_KEYS: Keys = {
  name: handled,
  version: handled,
  services: handled,
  networks: definitions(NETWORK_DEFINITION_KEYS),
  volumes: definitions(VOLUME_DEFINITION_KEYS),
  configs: definitions(FILE_DEFINITION_KEYS),
  secrets: definitions(FILE_DEFINITION_KEYS),
  // A service that uses one is refused.
  models: handled,
  [EXTENSION]: (_fields, place) => place.warn("is read only on a service, and not at the top of the file"),
};

function definitions(table: Keys): Key {
  return (all: Record<string, object>, place) =>
    mapKeys(
      mapValues(all, () => nested(table)),
      all,
      place,
      undefined,
    );
}

export function mapProject(
  whole: Project,
  compose: Compose,
  secrets: ReadonlyMap<string, Secret>,
  report: Report,
): Record<string, Part> {
  const place = report.at("services");
  mapKeys(PROJECT_KEYS, whole, report.at(""), undefined);
  const runs = ([name, { scale, deploy }]: [string, ComposeService]): boolean | undefined =>
    (scale ?? deploy?.replicas) !== 0 || place.at(name).note("is left out, as it has no replicas");
  const services = Object.fromEntries(Object.entries(whole.services!).filter(runs));
  if (Object.keys(services).length === 0) place.refuse("there is none to run; add one, or enable a profile");
  const project = { ...whole, services };
  warnOfLiftedIsolation(services, report.at("networks"));

  const own = mapValues(services, (service, name) => ownFields(service[EXTENSION], place.at(name).at(EXTENSION)));
  const storage = new Storage(project, compose.folder, own, place);
  return mapValues(services, (service, name) =>
    mapService(place.at(name), { name, service, own: own[name], project, compose, storage, secrets }),
  );
}
