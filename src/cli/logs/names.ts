// A log entry has only its container's name in Docker, where `web/nginx` is `web.nginx`. A declared name may have a dot
// too, so only the declaration tells the two apart.
import { PROXY_NAME } from "../../spec/proxy";
import type { DeclaredService } from "../status/declaration";

/** The containers that a name stands for. `web/*` also finds the sidecars and tasks that the service no longer has. */
export function containersOf(name: string, declared: readonly DeclaredService[]): string[] {
  const service = declared.find((each) => each.name === name);
  const known = service ? namesIn([service]) : [name];
  const couldTakeAnother = namesIn(declared).some((other) => other.startsWith(`${name}.`));
  return service?.isContainer || name.includes("/") || couldTakeAnother ? known : [...known, `${name}/*`];
}

export function namePattern(name: string): string {
  return name.replace(/[./]/g, "[.]").replace("*", ".+");
}

/** From the part of a Docker name that says which container it is. */
export function fullName(dotted: string, declared: readonly DeclaredService[]): string {
  const known = namesIn(declared).find((name) => name.replace("/", ".") === dotted);
  const service = declared.find(({ name, isContainer }) => !isContainer && dotted.startsWith(`${name}.`));
  return known ?? (service ? `${service.name}/${dotted.slice(service.name.length + 1)}` : dotted);
}

/** What to say of the VM if it does not declare all of these names. */
export function undeclared(names: readonly string[], declared: readonly DeclaredService[]): string | undefined {
  const known = namesIn(declared);
  const unknown = names.filter((name) => name !== PROXY_NAME && !known.includes(name));
  if (known.length === 0 || unknown.length === 0) return undefined;
  return `does not declare ${unknown.join(" or ")}; it has ${known.join(", ")}`;
}

function namesIn(services: readonly DeclaredService[]): string[] {
  return services.flatMap(({ containers, tasks }) => [...containers.map(({ name }) => name), ...tasks]);
}
