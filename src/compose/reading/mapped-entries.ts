import { mapValues } from "../fields";
import type { Report } from "../report";
import type { Project } from "./model";
import { hasPlaceholder, type Placeholders } from "./placeholders";

/**
 * An env entry with a mapped variable's name is that variable too. Compose copies it from an `env_file` as it stands,
 * and its value would otherwise get into the output.
 */
export function withMappedEntries(project: Project, placeholders: Placeholders, report: Report): Project {
  const seen = new Map<string, string>();
  const services = mapValues(project.services ?? {}, (service, serviceName) => {
    const environment = mapValues(service.environment ?? {}, (value, name) => {
      if (!placeholders.names.includes(name) || value === null || hasPlaceholder(value)) return value;
      const place = report.at(`services.${serviceName}.environment.${name}`);
      if (value !== (seen.get(name) ?? value)) {
        place.refuse("is mapped, but another service has another value for it; give each a variable of its own");
      }
      seen.set(name, value);
      place.note("has a value of its own, which gives way to the mapped one");
      return placeholders.of(name);
    });
    return { ...service, environment };
  });
  const mapped = { ...project, services };
  const used = [...placeholders.namesIn(JSON.stringify(mapped)), ...namesOfFiles(project)];
  for (const name of placeholders.names.filter((each) => !used.includes(each))) {
    report.at(name).refuse("is mapped, but no service that runs uses it; check its spelling");
  }
  return mapped;
}

function namesOfFiles({ secrets = {}, configs = {} }: Project): (string | undefined)[] {
  const variables = [...Object.values(secrets), ...Object.values(configs)].map(({ environment }) => environment);
  return [...Object.keys(secrets), ...variables];
}
