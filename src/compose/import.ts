// From a Compose project to services. The command and `Services.fromCompose` both start here.
import { existsSync } from "node:fs";
import type { Service } from "../spec/container";
import { SERVICES } from "../spec/container-shape";
import type { Secret } from "../spec/secret";
import { planProblems, unknownText } from "./checking";
import { type Data, mapLeaves, mapValues, SERVICE_FIELD, tidied } from "./fields";
import { mapProject } from "./mapping/project";
import { SecretVariables } from "./mapping/secrets";
import { Compose, type Sources } from "./reading/compose";
import type { Project } from "./reading/model";
import { hasPlaceholder, Placeholders } from "./reading/placeholders";
import { withMappedEntries } from "./reading/mapped-entries";
import { Report } from "./report";
import { ShippedFile } from "./storage/shipped-file";

export interface Request extends Sources {
  /** By the name of a variable, or of one of Compose's secrets. */
  readonly secrets: ReadonlyMap<string, Secret>;
  /** The variables whose values come from Terraform. */
  readonly deferred: readonly string[];
  /** Values for other variables. */
  readonly values?: Record<string, string>;
}

/** How to write what is not plain data. */
export interface Writer<T> {
  variable(name: string): T;
  /** Text with variables in it. */
  text(pieces: (string | T)[]): unknown;
  file(file: ShippedFile): unknown;
}

export interface Imported {
  readonly warnings: string[];
  readonly notes: string[];
  services<T>(writer: Writer<T>): Record<string, Service>;
}

/** Writes values, with this text or token for each variable. */
export function valueWriter(variable: (name: string) => string): Writer<string> {
  return { variable, text: (pieces) => pieces.join(""), file: (file) => file.content };
}

/** It throws one error, with a line for each problem. */
export function importCompose(request: Request): Imported {
  const report = new Report();
  const placeholders = new Placeholders(mappedNames(request));
  const readable = (lines: Iterable<string>): string[] => [...lines].map((line) => placeholders.asWritten(line));
  const compose = new Compose(request, { ...request.values, ...placeholders.values }, report);
  const project = withMappedEntries(readProject(compose, placeholders), placeholders, report);
  noteWhatIsNotRead(compose, project, request, report);

  const secrets = new SecretVariables(request.secrets, placeholders);
  const mapped = mapValues(mapProject(project, compose, request.secrets, report), (part, name) => {
    const place = report.at("services").at(name);
    const service = tidied(SERVICE_FIELD, secrets.placedIn(part, place)) as Data;
    secrets.reviewService(service, place);
    return service;
  });
  const services = <T>(writer: Writer<T>): Record<string, Service> =>
    mapLeaves(mapped, (leaf) => written(leaf, writer, placeholders)) as Record<string, Service>;

  const isExcused = (name: string): boolean => [...report.errors].some((each) => each.startsWith(`services.${name}.`));
  for (const problem of planProblems(services(valueWriter(unknownText)), isExcused)) report.errors.add(problem);
  if (report.errors.size > 0) {
    // What Compose warns of, such as a variable that is not set, is often the cause.
    const causes = report.lines("warning").filter((line) => line.startsWith("Compose: "));
    throw new Error(readable([...report.errors, ...causes.map((cause) => `note: ${cause}`)]).join("\n"));
  }
  return { services, warnings: readable(report.lines("warning")), notes: readable(report.lines("note")) };
}

function mappedNames({ secrets, deferred, values = {} }: Request): string[] {
  const both = [...deferred, ...Object.keys(values)].filter((name) => secrets.has(name));
  if (both.length > 0) throw new Error(`${both.join(", ")}: is mapped to both a secret and a variable; choose one`);
  return [...secrets.keys(), ...deferred];
}

function readProject(compose: Compose, placeholders: Placeholders): Project {
  let project: Project;
  try {
    project = compose.project();
  } catch (cause) {
    const { message } = cause as Error;
    const advice = "\nnote: Compose needs that value now, as for a port, a size or a bind; do not map its variable";
    throw new Error(placeholders.asWritten(message) + (hasPlaceholder(message) ? advice : ""), { cause });
  }
  const count = Object.keys(project.services ?? {}).length;
  if (count > SERVICES.limit!) throw new Error(`services: there are ${count}, and a VM runs at most ${SERVICES.limit}`);
  return project;
}

function noteWhatIsNotRead(compose: Compose, { services = {} }: Project, { files }: Request, report: Report): void {
  const enabled = Object.values(services).flatMap(({ profiles = [] }) => profiles);
  for (const profile of compose.profiles().filter((each) => !enabled.includes(each))) {
    report.at(`profile ${profile}`).note("is not enabled, so its services are left out");
  }
  const override = files[0].replace(/(?=\.ya?ml$)/, ".override");
  if (files.length === 1 && override !== files[0] && existsSync(override)) {
    report.at(override).note("is read only if you name it too");
  }
}

function written<T>(leaf: unknown, writer: Writer<T>, placeholders: Placeholders): unknown {
  if (leaf instanceof ShippedFile) return writer.file(leaf);
  if (typeof leaf !== "string" || !hasPlaceholder(leaf)) return leaf;
  const pieces = placeholders.split(leaf, writer.variable).filter((piece) => piece !== "");
  return pieces.length === 1 ? pieces[0] : writer.text(pieces);
}
